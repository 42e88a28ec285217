//! The named figures of one processor, each with its source.

use crate::{CacheShape, Level};
use std::fmt;
use std::ops::RangeInclusive;
use toml::Value;

/// A problem with a processor file or a setting.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParameterError(pub String);

/// A parameter's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Figure {
    Number(u64),
    Switch(bool),
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Switch(on) => on.fmt(f),
        }
    }
}

/// One figure of a processor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its dotted name.
    pub key: String,
    /// Its value.
    pub value: Figure,
    /// Where the value comes from, or "estimated".
    pub source: String,
}

pub(crate) fn figure(value: &Value) -> Option<Figure> {
    match *value {
        Value::Integer(number) => number.try_into().ok().map(Figure::Number),
        Value::Float(number) => {
            (number as u64 as f64 == number).then_some(Figure::Number(number as u64))
        }
        Value::Boolean(on) => Some(Figure::Switch(on)),
        _ => None,
    }
}

pub(crate) fn not_a_figure(key: &str, value: impl fmt::Display) -> ParameterError {
    ParameterError(format!("`{key}` must be a whole number, true or false, not {value}"))
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distances = candidates.into_iter().map(|c| (strsim::damerau_levenshtein(&word, c), c));
    let (distance, best) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= word.len().div_ceil(3)).then_some(best)
}

/// All the figures of one processor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameters(pub Vec<Parameter>);

impl Parameters {
    /// Replaces a figure with one of the same kind.
    pub fn replace(&mut self, new: Parameter) -> Result<(), ParameterError> {
        let index = self.position(&new.key)?;
        let expected = match (self.0[index].value, new.value) {
            (Figure::Number(_), Figure::Switch(_)) => "a whole number",
            (Figure::Switch(_), Figure::Number(_)) => "true or false",
            _ => {
                self.0[index] = new;
                return Ok(());
            }
        };
        Err(ParameterError(format!("`{}` must be {expected}, not {}", new.key, new.value)))
    }

    /// Replaces a figure with one written as in a processor file.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), ParameterError> {
        self.position(key)?;
        let value = text.parse().ok().as_ref().and_then(figure);
        let value = value.ok_or_else(|| not_a_figure(key, format_args!("`{text}`")))?;
        self.replace(Parameter { key: key.to_owned(), value, source: "--set".to_owned() })
    }

    fn position(&self, key: &str) -> Result<usize, ParameterError> {
        self.0.iter().position(|parameter| parameter.key == key).ok_or_else(|| {
            let advice = match nearest(key, self.0.iter().map(|parameter| &*parameter.key)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "`cyclade cpus NAME` lists them".to_owned(),
            };
            ParameterError(format!("there is no parameter `{key}`; {advice}"))
        })
    }

    /// A number that must lie in `range`.
    pub fn number<T>(&self, key: &str, range: RangeInclusive<T>) -> Result<T, ParameterError>
    where
        T: TryFrom<u64> + PartialOrd + fmt::Display,
    {
        let value = self.0[self.position(key)?].value;
        if let Figure::Number(number) = value
            && let Ok(number) = T::try_from(number)
            && range.contains(&number)
        {
            return Ok(number);
        }
        let (least, most) = range.into_inner();
        Err(ParameterError(format!("`{key}` must be from {least} to {most}, not {value}")))
    }

    /// A power of two that must lie in `range`.
    pub fn power_of_two(
        &self,
        key: &str,
        range: RangeInclusive<u64>,
    ) -> Result<u64, ParameterError> {
        match self.number(key, range)? {
            number if number.is_power_of_two() => Ok(number),
            number => Err(ParameterError(format!("`{key}` must be a power of two, not {number}"))),
        }
    }

    /// Whether a switch is on.
    pub fn switch(&self, key: &str) -> Result<bool, ParameterError> {
        Ok(self.0[self.position(key)?].value == Figure::Switch(true))
    }

    /// The `latency` and `busy` of the section `name`, which may be up to `slowest` and `busiest`.
    pub fn level(&self, name: &str, slowest: u64, busiest: u64) -> Result<Level, ParameterError> {
        let latency = self.number(&format!("{name}.latency"), 1..=slowest)?;
        Ok(Level { latency, busy: self.number(&format!("{name}.busy"), 0..=busiest)? })
    }

    /// Checks that the `line` of the section `inner` fits in that of `outer`.
    pub fn nested_lines(&self, inner: &str, outer: &str) -> Result<(), ParameterError> {
        let (inner_line, outer_line) =
            (self.cache_shape(inner)?.line, self.cache_shape(outer)?.line);
        if inner_line <= outer_line {
            return Ok(());
        }
        Err(ParameterError(format!(
            "`{inner}.line` ({inner_line}) must not exceed `{outer}.line` ({outer_line})"
        )))
    }

    /// The `size`, `line` and `ways` of the section `name`.
    pub fn cache_shape(&self, name: &str) -> Result<CacheShape, ParameterError> {
        let shape = CacheShape {
            size: self.number(&format!("{name}.size"), 32..=1 << 28)?,
            line: self.power_of_two(&format!("{name}.line"), 32..=256)?,
            ways: self.number(&format!("{name}.ways"), 1..=32)?,
        };
        if shape.is_valid() {
            return Ok(shape);
        }
        Err(ParameterError(format!(
            "`{name}.size` ({}) divided by `{name}.ways` ({}) must be a power of two, at least `{name}.line` ({})",
            shape.size, shape.ways, shape.line
        )))
    }
}
