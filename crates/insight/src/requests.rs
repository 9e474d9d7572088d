//! Tells a request from a mere reply to the agent, such as "yes" or "do both please".

use tracer_model::text::is_among;

/// A prompt that starts with one of these answers a question, whatever follows.
const ANSWERS: &str = "yes yeah yep yup sure nope ja oui sí si sim да";
const FILLERS: &str = "y n no ok okay k kk alright fine good great nice cool perfect correct right exactly agreed \
                       approved lgtm go on ahead for with proceed continue keep going carry resume do does did it \
                       that that's this those these them both all either please pls thanks thank you let's lets \
                       sounds looks works makes sense make apply implement fix try again retry option options \
                       approach plan number first second third last former latter one two three a b c d the and \
                       or then now just so is to me i we like prefer want use take of course change changes";

pub(crate) fn is_reply(prompt: &str) -> bool {
    let prompt = prompt.to_lowercase().replace('’', "'");
    let mut words =
        prompt.split(|it: char| !it.is_alphanumeric() && it != '\'').filter(|it| !it.is_empty());
    let is_filler = |word: &str| {
        // Scripts without spaces say much in one word, and need few letters for a yes.
        is_among(FILLERS, word)
            || word.parse::<u8>().is_ok()
            || (!word.is_ascii() && word.chars().count() <= 2)
    };
    words.clone().next().is_some_and(|first| is_among(ANSWERS, first)) || words.all(is_filler)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_asks_for_nothing_by_itself() {
        for reply in [
            "yes",
            "1",
            "Do both please",
            "ok, go ahead!",
            "Option B",
            "Yes, but keep the tests",
            "👍",
            "好的",
            "let’s do it",
        ] {
            assert!(is_reply(reply), "{reply}");
        }
        for request in [
            "Add b",
            "also give rebates",
            "ok now add logging",
            "fix the login",
            "No retries on POST",
            "修复登录错误",
        ] {
            assert!(!is_reply(request), "{request}");
        }
    }
}
