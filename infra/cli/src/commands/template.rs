//! `flashsale template`: the template with only the parameters that one kind of shop needs.
//!
//! `sam deploy --guided` asks for every parameter, and insists on an answer for each secret. Here
//! the others become their defaults. Every resource keeps its logical id, so the stack can later be
//! updated in place with the whole template.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::{
    arguments::{Checkout, Login, Template},
    terminal,
};

/// Enter leaves these out.
const OPTIONAL: [&str; 3] = ["StripeShipTo", "MailFrom", "AlarmEmail"];

pub fn run(options: &Template) -> Result<()> {
    let path = options.from.display();
    let whole = fs::read_to_string(&options.from).with_context(|| {
        format!("cannot read {path}; run this beside it, or name it with --from")
    })?;
    let short = shorten(&whole, &questions(options))
        .with_context(|| format!("{path} is not this release's whole template"))?;
    terminal::print(short.trim_end())
}

fn questions(Template { login, checkout, .. }: &Template) -> Vec<&'static str> {
    let login: &[_] = match login {
        Login::Jwks => &["LoginUrl", "JwksUrl", "JwtIssuer", "JwtAudience"],
        Login::Secret => &["LoginUrl", "JwtSecret", "JwtIssuer", "JwtAudience"],
        Login::Oidc => &["OidcIssuer", "OidcClientId", "OidcClientSecret"],
        Login::OidcPublic => &["OidcIssuer", "OidcClientId"],
    };
    let checkout: &[_] = match checkout {
        Checkout::Shop => &["CheckoutUrl", "CheckoutSecret", "PaymentSecret"],
        Checkout::Stripe => &["StripeSecretKey", "StripeShipTo"],
    };
    [login, checkout, &["MailFrom", "AlarmEmail"]].concat()
}

/// Works on the text, so that the comments stay and no value is read as another type.
fn shorten(whole: &str, questions: &[&str]) -> Result<String> {
    let (head, rest) = whole.split_once("\nParameters:\n").context("it has no Parameters")?;
    // The rules only weigh one kind of shop's parameters against another's.
    let (parameters, rest) = rest.split_once("\nRules:\n").context("it has no Rules")?;
    let (_, body) = rest.split_once("\nConditions:\n").context("it has no Conditions")?;

    let parameters = Parameter::read_all(parameters);
    let (asked, fixed): (Vec<_>, Vec<_>) =
        parameters.iter().partition(|parameter| questions.contains(&parameter.name));
    ensure!(asked.len() == questions.len(), "it lacks a parameter");
    let mut body = body.to_owned();
    for parameter in fixed {
        body = parameter.replace_with_default(&body)?;
    }
    let asked: String = asked.into_iter().map(Parameter::as_question).collect();
    // The linter remarks on each condition that the defaults have decided, and on the empty values
    // in the branches that they rule out.
    let lint = "Metadata: {cfn-lint: {config: {ignore_checks: [W, E1159, E3013, E3034]}}}";
    Ok(format!("{head}\nParameters:\n{asked}\n{lint}\n\nConditions:\n{body}"))
}

struct Parameter<'a> {
    name: &'a str,
    /// Its lines, without their indentation.
    properties: Vec<&'a str>,
}

impl<'a> Parameter<'a> {
    fn read_all(section: &'a str) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for line in section.lines().filter(|line| !line.trim_start().starts_with('#')) {
            match (line.strip_prefix("    "), all.last_mut()) {
                (Some(property), Some(last)) => last.properties.push(property),
                _ => all.extend(
                    line.trim().strip_suffix(':').map(|name| Self { name, properties: Vec::new() }),
                ),
            }
        }
        all
    }

    /// One that is needed may be neither empty nor, if it is a secret, `none`.
    fn as_question(&self) -> String {
        let mut properties = self.properties.clone();
        if !OPTIONAL.contains(&self.name) {
            let is_secret = properties.contains(&"NoEcho: true");
            properties.retain(|property| !property.starts_with("Default:"));
            properties.push(if is_secret { "MinLength: 5" } else { "MinLength: 1" });
        }
        let lines: String = properties.iter().map(|property| format!("    {property}\n")).collect();
        format!("  {}:\n{lines}", self.name)
    }

    fn replace_with_default(&self, body: &str) -> Result<String> {
        let default = self.properties.iter().find_map(|it| it.strip_prefix("Default: "));
        let default = default.with_context(|| format!("{} has no default", self.name))?;
        let text = default.trim_matches('\'');
        let mut body = body.replace(&format!("${{{}}}", self.name), text);
        // A reference gives text even for a number. The character after it shows that the name is whole.
        for end in ['\n', ',', ']', '}'] {
            body = body.replace(&format!("!Ref {}{end}", self.name), &format!("'{text}'{end}"));
        }
        Ok(body)
    }
}
