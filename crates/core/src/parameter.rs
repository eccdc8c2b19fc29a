//! The parameters that an algorithm declares, and parsing their values.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// One of a fixed set of names.
    Choice(&'static str),
    /// A number, which a report can plot against.
    Number(f64),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choice(choice) => choice.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

/// The values that a parameter takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Any of these.
    Choices(&'static [&'static str]),
    /// A number in this range, with at most this many decimals.
    Numbers(RangeInclusive<f64>, u8),
}

impl Values {
    fn parse_value(&self, text: &str) -> Option<Value> {
        match self {
            Self::Choices(choices) => choices
                .iter()
                .copied()
                .find(|choice| choice.eq_ignore_ascii_case(text))
                .map(Value::Choice),
            Self::Numbers(range, max_decimals) => {
                let number: f64 = text.parse().ok()?;
                let shifted = number * 10_f64.powi((*max_decimals).into());
                let has_valid_decimals = (shifted - shifted.round()).abs() < 1e-6;
                (range.contains(&number) && has_valid_decimals).then_some(Value::Number(number))
            }
        }
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choices(choices) => write!(f, "one of {}", choices.join(", ")),
            Self::Numbers(range, 0) => {
                write!(f, "an integer from {} to {}", range.start(), range.end())
            }
            Self::Numbers(range, max_decimals) => write!(
                f,
                "a number from {} to {}, with at most {max_decimals} decimals",
                range.start(),
                range.end()
            ),
        }
    }
}

/// A parameter that cannot be set.
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ParameterError {
    /// The algorithm declares no parameters.
    #[error("the algorithm takes no parameters")]
    NoParameters,
    /// The algorithm has no parameter called `name`.
    #[error("'{name}' is not one of its parameters ({})", known_names.join(", "))]
    UnknownName { name: String, known_names: Vec<&'static str> },
    /// `text` is not among the `expected` values.
    #[error("{name} must be {expected}, not '{text}'")]
    InvalidValue { name: &'static str, text: String, expected: Values },
    /// The value contradicts another parameter, for the reason that the algorithm gives.
    #[error("{0}")]
    Conflict(String),
}

impl ParameterError {
    /// The text that may be misspelt, and the valid alternatives.
    pub fn get_spelling_candidates(&self) -> (&str, &[&'static str]) {
        match self {
            Self::UnknownName { name, known_names } => (name, known_names),
            Self::InvalidValue { text, expected: Values::Choices(choices), .. } => (text, choices),
            _ => ("", &[]),
        }
    }
}

type Setter<A> = Arc<dyn Fn(&A, Value) -> Result<A, String>>;

/// A parameter of the algorithm `A`.
///
/// ```
/// # use pathlab_core::Parameter;
/// struct Beam { width: usize }
/// let width = Parameter::number("width", "the nodes kept", 8.0, (1.0..=64.0, 0), |_, width| {
///     Ok(Beam { width: width as usize })
/// });
/// assert_eq!(width.set_value(&Beam { width: 8 }, "16")?.width, 16);
/// assert!(width.set_value(&Beam { width: 8 }, "1.5").is_err());
/// # Ok::<(), pathlab_core::ParameterError>(())
/// ```
pub struct Parameter<A> {
    /// Its name, in lower case.
    pub name: &'static str,
    /// A short description, for `pathlab algorithms`.
    pub description: &'static str,
    /// Its current value.
    pub value: Value,
    /// The values that it takes.
    pub values: Values,
    setter: Setter<A>,
}

impl<A: 'static> Parameter<A> {
    /// A parameter whose current `value` is one of `choices`. `set` returns the algorithm with a
    /// new value, or the reason why that conflicts with its other parameters.
    pub fn choice(
        name: &'static str,
        description: &'static str,
        value: &'static str,
        choices: &'static [&'static str],
        set: impl Fn(&A, &'static str) -> Result<A, String> + 'static,
    ) -> Self {
        let setter = Arc::new(move |algorithm: &A, value| match value {
            Value::Choice(choice) => set(algorithm, choice),
            Value::Number(_) => unreachable!("its values are choices"),
        });
        Self {
            name,
            description,
            value: Value::Choice(value),
            values: Values::Choices(choices),
            setter,
        }
    }

    /// Like [`Self::choice`], for `true` or `false`.
    pub fn boolean(
        name: &'static str,
        description: &'static str,
        value: bool,
        set: impl Fn(&A, bool) -> Result<A, String> + 'static,
    ) -> Self {
        let text = if value { "true" } else { "false" };
        Self::choice(name, description, text, &["false", "true"], move |algorithm, text| {
            set(algorithm, text == "true")
        })
    }

    /// Like [`Self::choice`], for a number in `range` with at most `max_decimals` decimals.
    pub fn number(
        name: &'static str,
        description: &'static str,
        value: f64,
        (range, max_decimals): (RangeInclusive<f64>, u8),
        set: impl Fn(&A, f64) -> Result<A, String> + 'static,
    ) -> Self {
        let setter = Arc::new(move |algorithm: &A, value| match value {
            Value::Number(number) => set(algorithm, number),
            Value::Choice(_) => unreachable!("its values are numbers"),
        });
        let values = Values::Numbers(range, max_decimals);
        Self { name, description, value: Value::Number(value), values, setter }
    }

    /// The same parameter, which rejects a value if `find_conflict` returns a reason for the result.
    pub fn with_conflict_check(self, find_conflict: fn(&A) -> Option<&'static str>) -> Self {
        let setter = self.setter;
        let checked_setter = move |algorithm: &A, value| {
            let algorithm = setter(algorithm, value)?;
            find_conflict(&algorithm).map_or(Ok(algorithm), |reason| Err(reason.into()))
        };
        Self { setter: Arc::new(checked_setter), ..self }
    }

    /// The same parameter for a `B` that contains an `A`.
    pub fn map_owner<B>(
        self,
        get_inner: impl Fn(&B) -> &A + 'static,
        with_inner: impl Fn(&B, A) -> B + 'static,
    ) -> Parameter<B> {
        let Self { name, description, value, values, setter } = self;
        let setter =
            move |owner: &B, value| Ok(with_inner(owner, setter(get_inner(owner), value)?));
        Parameter { name, description, value, values, setter: Arc::new(setter) }
    }

    /// The element of `parameters` that is called `name`, ignoring case.
    pub fn find_by_name<'a>(
        parameters: &'a [Self],
        name: &str,
    ) -> Result<&'a Self, ParameterError> {
        if parameters.is_empty() {
            return Err(ParameterError::NoParameters);
        }
        let parameter =
            parameters.iter().find(|parameter| parameter.name.eq_ignore_ascii_case(name));
        parameter.ok_or_else(|| ParameterError::UnknownName {
            name: name.to_owned(),
            known_names: parameters.iter().map(|parameter| parameter.name).collect(),
        })
    }

    /// A copy of `algorithm` in which this parameter is parsed from `text`.
    pub fn set_value(&self, algorithm: &A, text: &str) -> Result<A, ParameterError> {
        let value = self.values.parse_value(text).ok_or_else(|| ParameterError::InvalidValue {
            name: self.name,
            text: text.to_owned(),
            expected: self.values.clone(),
        })?;
        (self.setter)(algorithm, value).map_err(ParameterError::Conflict)
    }
}
