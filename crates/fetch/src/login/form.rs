//! The login form of a web page.

use std::sync::LazyLock;

use regex::Regex;

use crate::http::unescape;

static FORM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)<form\b(?<attributes>[^>]*)>(?<content>.*?)</form>").expect("a valid pattern")
});
static INPUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)<input\b[^>]*>").expect("a valid pattern"));
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?<name>[\w-]+)\s*=\s*(?<value>"[^"]*"|'[^']*'|[^\s>]+)"#)
        .expect("a valid pattern")
});

pub(super) struct LoginForm {
    /// Where it is sent, relative to its page.
    pub action: String,
    user_field: String,
    password_field: String,
    /// Names and values. The CSRF token is among them.
    hidden_fields: Vec<(String, String)>,
}

impl LoginForm {
    /// The page's first form that asks for a name and a password.
    pub fn find(page: &str) -> Option<Self> {
        FORM.captures_iter(page)
            .find_map(|form| Self::parse(&form["attributes"], &form["content"]))
    }

    fn parse(attributes: &str, content: &str) -> Option<Self> {
        let mut user_field = None;
        let mut password_field = None;
        let mut hidden_fields = Vec::new();
        for input in INPUT.find_iter(content) {
            let tag = input.as_str();
            let Some(name) = attribute(tag, "name") else {
                continue;
            };
            let kind = attribute(tag, "type").unwrap_or("text".into());
            match kind.to_lowercase().as_str() {
                "text" | "email" => user_field = user_field.or(Some(name)),
                "password" => password_field = password_field.or(Some(name)),
                "hidden" => hidden_fields.push((name, attribute(tag, "value").unwrap_or_default())),
                _ => {}
            }
        }
        Some(Self {
            action: attribute(attributes, "action").unwrap_or_default(),
            user_field: user_field?,
            password_field: password_field?,
            hidden_fields,
        })
    }

    /// The names and values to send.
    pub fn filled_in(&self, user: &str, password: &str) -> Vec<(String, String)> {
        let mut fields = self.hidden_fields.clone();
        fields.push((self.user_field.clone(), user.into()));
        fields.push((self.password_field.clone(), password.into()));
        fields
    }
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    let found = ATTRIBUTE
        .captures_iter(tag)
        .find(|attribute| attribute["name"].eq_ignore_ascii_case(name))?;
    Some(unescape(found["value"].trim_matches(['"', '\''])))
}
