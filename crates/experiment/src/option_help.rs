//! The help text of a group of options, for clients other than the command line.

use clap::{Arg, Args, Command};

/// The help of one option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionHelp {
    /// The name of the option, such as `agent-size`.
    pub key: String,
    /// The placeholder of its value, such as `N`. `None` if the option is a boolean flag.
    pub value_name: Option<String>,
    /// What the option does, and its default.
    pub description: String,
}

/// Describes the options of `T` in the order of `--help`, without its positional arguments.
pub fn describe_options<T: Args>() -> Vec<OptionHelp> {
    let describe_flag = |flag: &Arg| OptionHelp {
        key: flag.get_id().as_str().replace('_', "-"),
        value_name: (flag.get_value_names())
            .filter(|_| flag.get_action().takes_values())
            .map(|names| names[0].to_string()),
        description: flag.get_help().map_or_default(ToString::to_string),
    };
    let command = T::augment_args(Command::new("command"));
    let flags = command.get_arguments().filter(|flag| !flag.is_positional() && !flag.is_hide_set());
    flags.map(describe_flag).collect()
}
