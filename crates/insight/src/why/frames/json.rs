//! Rewrites the frames in JSON as plain lines: those of error trackers and linters, and whole traces
//! that a log has put into a string.

use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use tracer_model::json;
use tracer_model::text::is_among;

/// The names of fields, in lower case and without `_` and `.`. The first that is there counts.
const PATH: &str = "abspath filepath filename file codefilepath path uri url sourcefile";
const LINE: &str = "lineno linenumber line codelineno linestart startline number row";
const PLACE: &str = "start location region";
const CLASS: &str = "module classname class declaringclass";
const CODE: &str = "contextline";
const IS_OWN: &str = "inapp inproject";

pub(super) fn expanded(mut text: &str) -> String {
    let mut plain = String::new();
    while !text.is_empty() {
        let line = text.split_inclusive('\n').next().unwrap_or(text);
        let start = if line.trim() == "[" || line.trim_start().starts_with("[{") {
            line.find('[')
        } else {
            line.find('{')
        };
        let Some((start, (value, length))) =
            start.and_then(|start| Some((start, value_at(&text[start..])?)))
        else {
            plain += line;
            text = &text[line.len()..];
            continue;
        };
        plain.extend([&text[..start], "\n"]);
        write(&value, None, &mut plain);
        text = &text[start + length..];
        // One line may hold any number of values, and searching it again for each would be quadratic.
        let rest = text.split_inclusive('\n').next().unwrap_or(text);
        plain += rest;
        text = &text[rest.len()..];
    }
    plain
}

/// The value that `text` starts with, and its length.
fn value_at(text: &str) -> Option<(Value, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some((json::parse(&text[..values.byte_offset()]).ok()?, values.byte_offset()))
}

fn plain_name(name: &str) -> String {
    name.replace(['_', '.'], "").to_lowercase()
}

fn field<'v>(object: &'v Map<String, Value>, names: &str) -> Option<&'v Value> {
    let known = object
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (plain_name(name), value));
    let known = Vec::from_iter(known.filter(|(name, _)| is_among(names, name)));
    names
        .split(' ')
        .find_map(|wanted| known.iter().find(|(name, _)| name == wanted))
        .map(|(_, value)| *value)
}

/// A linter names the file once, above its messages, and that is `outer_path`.
fn write(value: &Value, outer_path: Option<&str>, plain: &mut String) {
    let object = match value {
        Value::String(text) => return plain.extend([text, "\n"]),
        Value::Array(items) => return items.iter().for_each(|item| write(item, outer_path, plain)),
        Value::Object(object) if field(object, IS_OWN) != Some(&Value::Bool(false)) => object,
        _ => return,
    };
    let text = |names| field(object, names).and_then(Value::as_str);
    let nested = |names: &str| {
        object.values().filter_map(Value::as_object).find_map(|inner| field(inner, names)?.as_str())
    };
    let path = text(PATH)
        .or(nested("uri"))
        .or(outer_path)
        .filter(|path| path.len() <= tracer_model::limits::PATH.max);
    let place = field(object, PLACE).and_then(Value::as_object).unwrap_or(object);
    let line = field(object, LINE).or(field(place, LINE)).and_then(json::whole_amount);
    let Some((path, line)) = path.zip(line) else {
        return object.values().for_each(|inner| write(inner, path, plain));
    };
    let is_jvm = [".java", ".kt", ".scala", ".groovy"].iter().any(|ending| path.ends_with(ending));
    match text(CLASS)
        .map(|class| format!("{class}.run"))
        .or(text("method").map(Into::into))
        .filter(|_| is_jvm)
    {
        Some(method) => *plain += &format!("at {method}({path}:{line})\n"),
        None => *plain += &format!("File \"{path}\", line {line}\n"),
    }
    // Sentry cuts long lines.
    plain.extend(
        text(CODE)
            .filter(|code| !code.contains("{snip}"))
            .into_iter()
            .flat_map(|code| ["  ", code, "\n"]),
    );
    // A log's entry names the line that logged it, and may hold a trace as well.
    let traces = object
        .values()
        .filter(|inner| !inner.is_string() || inner.as_str().is_some_and(|it| it.contains('\n')));
    traces.for_each(|inner| write(inner, None, plain));
}
