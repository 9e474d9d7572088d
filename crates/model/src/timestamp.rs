use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use time::format_description::well_known::Rfc3339;
use time::{OffsetDateTime, UtcOffset};

/// A moment, in microseconds since 1970. Every spelling of it is in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub const EARLIEST: Self = Self(i64::MIN);

    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// Reads RFC 3339. A missing zone means UTC, and a missing time of day means midnight.
    pub fn parse(text: &str) -> Option<Self> {
        let read = |text: &str| OffsetDateTime::parse(text, &Rfc3339).ok();
        let mut text = text.trim().to_owned();
        // `+0200`, as strftime writes a zone.
        if let [.., b':', _, _, b'+' | b'-', _, b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] =
            text.as_bytes()
        {
            text.insert(text.len() - 2, ':');
        }
        let text = &*text;
        let moment = read(text).or_else(|| {
            ["Z", ":00Z", "T00:00:00Z"].iter().find_map(|end| read(&[text, end].concat()))
        })?;
        // A zone can push a time out of the years that can be written again with four digits.
        let moment =
            moment.checked_to_offset(UtcOffset::UTC).filter(|moment| moment.year() >= 0)?;
        i64::try_from(moment.unix_timestamp_nanos() / 1000).ok().map(Self)
    }

    /// Reads a moment as a person gives one: as a date, or as an age.
    pub fn parse_when(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (number, unit) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        let seconds = match unit.trim().trim_end_matches('s') {
            "" if !unit.is_empty() => Some(1),
            "m" | "min" | "minute" => Some(60),
            "h" | "hour" => Some(3600),
            "d" | "day" => Some(24 * 3600),
            "w" | "week" => Some(7 * 24 * 3600),
            _ => None,
        };
        let age = seconds
            .zip(number.parse::<u64>().ok())
            .map(|(seconds, number)| Duration::from_secs(number.saturating_mul(seconds)));
        let day = || {
            (unit.is_empty() && number.len() == 8)
                .then(|| format!("{}-{}-{}", &number[..4], &number[4..6], &number[6..]))
        };
        age.map(|age| Self::now().before(age))
            .or_else(|| Self::parse(day().as_deref().unwrap_or(text)))
            .ok_or_else(|| {
                "give an age such as 30m, 12h, 90d or 2w, or a date such as 2026-05-09".into()
            })
    }

    pub fn before(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(micros(span)))
    }

    pub fn after(self, span: Duration) -> Self {
        Self(self.0.saturating_add(micros(span)))
    }

    /// Whether the clock has stepped back from here to `now`. One that was over a day ahead was
    /// simply wrong, and nothing should be held to it.
    pub fn is_ahead_of(self, now: Self) -> bool {
        self > now && self.since(now) < Duration::from_secs(24 * 3600)
    }

    /// How long after `earlier` this is; zero where a clock stepped back.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    /// `2026-05-09`
    pub fn date(self) -> String {
        let moment = self.utc();
        format!("{:04}-{:02}-{:02}", moment.year(), u8::from(moment.month()), moment.day())
    }

    /// `20260509` and `143201`, as the names of a session's folder and file have them.
    pub fn to_names(self) -> (String, String) {
        (self.date().replace('-', ""), self.clock().replace(':', ""))
    }

    /// `14:32:01`
    pub fn clock(self) -> String {
        let (hour, minute, second) = self.utc().to_hms();
        format!("{hour:02}:{minute:02}:{second:02}")
    }

    /// `2026-05-09T14:32:01Z`, the spelling in traces.
    pub fn to_seconds(self) -> String {
        format!("{}T{}Z", self.date(), self.clock())
    }

    pub fn to_millis(self) -> String {
        format!("{}T{}.{:03}Z", self.date(), self.clock(), self.utc().millisecond())
    }

    fn utc(self) -> OffsetDateTime {
        OffsetDateTime::from_unix_timestamp_nanos(i128::from(self.0) * 1000)
            .unwrap_or(OffsetDateTime::UNIX_EPOCH)
    }
}

fn micros(span: Duration) -> i64 {
    span.as_micros().try_into().unwrap_or(i64::MAX)
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(UNIX_EPOCH).map_or(0, micros))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fraction = self.utc().microsecond();
        serializer.collect_str(&format_args!("{}T{}.{fraction:06}Z", self.date(), self.clock()))
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom("not an RFC 3339 time"))
    }
}

#[cfg(test)]
mod tests {
    use super::Timestamp;

    #[test]
    fn reads_the_usual_spellings() {
        for text in [
            "2026-05-09T14:32:00Z",
            "2026-05-09 14:32",
            "2026-05-09T16:32:00+02:00",
            "2026-05-09T16:32:00+0200",
        ] {
            assert_eq!(Timestamp::parse(text).unwrap().to_seconds(), "2026-05-09T14:32:00Z");
        }
    }
}
