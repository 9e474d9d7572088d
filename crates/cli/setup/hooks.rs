//! tracer's entries among an editor's hooks.

use anyhow::{Result, anyhow};
use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Value, json};
use tracer_hosts::{HookEvent, Host};

use super::config::{self, Config};
use super::program::{HookCommand, Program};

pub const SECTION: &str = "hooks";
const TIMEOUT_SECONDS: u32 = 5;

pub fn add(config: &Config, host: &dyn Host, program: &Program) -> Result<()> {
    if let Some(version) = host.setup().hooks_version
        && config.top()?.get("version").is_none()
    {
        config.top()?.insert(0, "version", config::input(&json!(version)));
    }
    let (section, command) = (config.section(SECTION)?, HookCommand::text(program, None)?);
    for HookEvent { name: event, matcher, .. } in host.setup().events {
        let list = section
            .array_value_or_create(event)
            .ok_or_else(|| anyhow!("its \"{event}\" is not a list"))?;
        let own = own_entries(&list);
        // An entry that names this program stays as the user wrote it.
        for (entry, earlier) in
            own.iter().filter(|(_, earlier)| earlier.program != program.as_str())
        {
            config::set(entry, "command", &json!(HookCommand::text(program, Some(earlier))?));
        }
        if !own.iter().any(|(entry, _)| hears_all(entry, *matcher)) {
            let mut entry = host.hook_entry(&command, TIMEOUT_SECONDS);
            matcher.inspect(|matcher| entry["matcher"] = json!(matcher));
            list.append(config::input(&entry));
        }
    }
    Ok(())
}

pub fn remove(config: &Config) {
    for event in config.existing_section(SECTION).iter().flat_map(CstObject::properties) {
        let Some(list) = event.array_value().filter(|list| !own_entries(list).is_empty()) else {
            continue;
        };
        for group in list.elements() {
            let Some(inner) = nested(&group).filter(|inner| !own_entries(inner).is_empty()) else {
                continue;
            };
            own_entries(&inner).into_iter().for_each(|(entry, _)| entry.remove());
            if inner.elements().is_empty() {
                group.remove();
            }
        }
        own_entries(&list).into_iter().for_each(|(entry, _)| entry.remove());
        if list.elements().is_empty() {
            event.remove();
        }
    }
}

/// False for an entry whose matcher has been narrowed.
fn hears_all(entry: &CstObject, needed: Option<&str>) -> bool {
    let given = entry.get("matcher").and_then(|matcher| matcher.to_serde_value());
    given.as_ref().and_then(Value::as_str).is_none_or(|given| {
        ["", "*"].contains(&given) || needed.is_none_or(|needed| needed == given)
    })
}

/// Some hosts put their entries in groups.
fn nested(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value(SECTION)
}

fn own_entries(list: &CstArray) -> Vec<(CstObject, HookCommand)> {
    let entries = list
        .elements()
        .into_iter()
        .flat_map(|element| nested(&element).map_or(vec![element], |inner| inner.elements()));
    let own = |entry: CstNode| {
        let command = entry.as_object()?.get("command")?.to_serde_value()?;
        Some((entry.as_object()?, HookCommand::parse(command.as_str()?)?))
    };
    entries.filter_map(own).collect()
}

/// The commands of tracer's entries, each once, and the events that lack one.
pub fn registered(config: &Config, host: &dyn Host) -> (Vec<HookCommand>, Vec<&'static str>) {
    let (mut commands, mut missing) = (Vec::new(), Vec::new());
    for HookEvent { name: event, matcher, is_needed } in host.setup().events {
        let list = config.existing_section(SECTION).and_then(|section| section.array_value(event));
        let own = list.map(|list| own_entries(&list)).unwrap_or_default();
        missing.extend(
            (*is_needed && !own.iter().any(|(entry, _)| hears_all(entry, *matcher)))
                .then_some(*event),
        );
        commands.extend(own.into_iter().map(|(_, command)| command));
    }
    commands.sort();
    commands.dedup();
    (commands, missing)
}
