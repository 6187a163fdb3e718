//! The page's ES modules, served as one script.
//!
//! Every request is paid for once by each of the crowd, and small files compress badly. So the
//! modules are put end to end without their `import` statements, which needs no build tool. In
//! return they share one scope: no two may declare the same name at their top level, and none may
//! rename what it imports. Either mistake stops the script, which the browser tests notice.

macro_rules! modules {
    ($($name:literal),*) => { &[$(include_str!(concat!("../assets/", $name, ".js"))),*] };
}

/// The script of a sale's page. Each module comes after those that it imports.
pub const SALE: &[&str] = modules![
    "api",
    "clock",
    "store",
    "draw",
    "standing",
    "pacing",
    "loop",
    "watcher",
    "identity",
    "buyer",
    "check",
    "arrival",
    "tags",
    "language",
    "switcher",
    "calendar",
    "actions",
    "scene",
    "explanation",
    "facts",
    "notices",
    "view",
    "render",
    "challenge",
    "page"
];

/// The script of the list of sales and of the error pages.
pub const PLAIN: &[&str] = modules!["tags", "language", "switcher", "plain"];

/// The few lines in each document that load one of those two.
pub const START: &[&str] = modules!["tags", "start"];

pub fn joined(modules: &[&str]) -> String {
    modules.iter().copied().flat_map(without_imports).collect()
}

/// A script's or a style sheet's lines without their indentation, and without those that are only a
/// comment. No string of ours spans lines, so that changes nothing but the weight.
pub fn lean(source: &str) -> impl Iterator<Item = &str> {
    let mut is_in_comment = false;
    source.split_inclusive('\n').map(str::trim_start).filter(move |line| {
        let opens = line.starts_with("/*") && line.find("*/").is_none_or(|at| at + 3 >= line.len());
        let is_comment = is_in_comment || opens;
        is_in_comment = is_comment && !line.contains("*/");
        !is_comment && !line.starts_with("//")
    })
}

/// An import begins a line, and runs to the first line that ends in a semicolon.
fn without_imports(module: &str) -> impl Iterator<Item = &str> {
    let mut continues = false;
    lean(module).filter(move |line| {
        let is_import = continues || line.starts_with("import ");
        continues = is_import && !line.trim_end().ends_with(';');
        !is_import
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_import_statements_and_whole_lines_of_comment_are_dropped() {
        let imports = "import { a } from './a.js';\nimport {\n  b,\n} from './b.js';\n";
        let comments = "// One\n\n  /** Two */\n/**\n * Three\n */\n";
        let rest = "const important = await import(a);\n/** @type {A} */ (b).c = '//';\n";
        assert_eq!(joined(&[&format!("{imports}{comments}{rest}")]), rest);
    }
}
