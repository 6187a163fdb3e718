//! The template's conditions, decided from settings. Each parameter is named for its setting, as
//! `MailFrom` is for `FLASHSALE_MAIL_FROM`.

use std::collections::BTreeMap;

use heck::ToShoutySnakeCase;
use serde_json::Value;

use crate::template::{TEMPLATE, list};

pub struct Conditions<'a>(pub &'a BTreeMap<String, String>);

impl Conditions<'_> {
    /// What has no condition is always there.
    pub fn allow(&self, condition: Option<&str>) -> bool {
        condition.is_none_or(|name| self.holds(&TEMPLATE["Conditions"][name]))
    }

    /// The branch of each `!If` that applies.
    pub fn choose<'a>(&self, value: &'a Value) -> &'a Value {
        match value.get("Fn::If") {
            Some(choice) => {
                self.choose(&choice[if self.allow(choice[0].as_str()) { 1 } else { 2 }])
            }
            None => value,
        }
    }

    /// The text of a literal or of a parameter.
    pub fn text(&self, value: &Value) -> Option<String> {
        let Some(name) = value["Ref"].as_str() else { return value.as_str().map(String::from) };
        let given = self.0.get(&format!("FLASHSALE_{}", name.to_shouty_snake_case()));
        given.cloned().or_else(|| self.text(&TEMPLATE["Parameters"][name]["Default"]))
    }

    fn holds(&self, condition: &Value) -> bool {
        if let Some(sides) = condition.get("Fn::Equals") {
            self.text(&sides[0]) == self.text(&sides[1])
        } else if let Some(inner) = condition.get("Fn::Not") {
            !self.holds(&inner[0])
        } else {
            list(&condition["Fn::Or"]).any(|inner| self.holds(inner))
        }
    }
}
