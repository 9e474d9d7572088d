/// Which of an action's events a payload is. A host may report one action by two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Report {
    /// The action has no other event.
    #[default]
    Only = 0,
    /// An event for this one kind of action. It comes first.
    Specific = 1,
    /// The event that follows every use of a tool.
    Generic = 2,
}
