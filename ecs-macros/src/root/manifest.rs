//! The name that a package's manifest gives `ecs`.

/// The first name for which `is_linked` holds. A TOML parser would double the time of a clean build,
/// and a miss here still compiles through the imports, so this only looks at the lines.
pub fn dependency_name(manifest: &str, is_linked: impl Fn(&str) -> bool) -> Option<String> {
    let mut table = String::new();
    for line in manifest.lines() {
        let line: String =
            line.split('#').next()?.chars().filter(|c| !c.is_whitespace() && !"\"'\u{feff}".contains(*c)).collect();
        if let Some(header) = line.strip_prefix('[') {
            table = header.trim_end_matches(']').to_owned();
        }
        // The whole dotted key and its value, from the name of the dependency on.
        let entry = if line.starts_with('[') { format!("{table}=") } else { format!("{table}.{line}") };
        if entry == "package.name=ecs" {
            return Some("ecs".into());
        }
        let Some((_, entry)) = entry.split_once("dependencies.").filter(|_| !table.starts_with("workspace")) else {
            continue;
        };
        let mut words = entry.split(['.', ',', '{', '}']).map(|word| word.trim_end_matches('='));
        let name = words.next()?.split('=').next()?;
        let is_identifier =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let name = name.replace('-', "_");
        if is_identifier && (name == "ecs" || words.any(|word| word == "package=ecs")) && is_linked(&name) {
            return Some(name);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::dependency_name;

    #[test]
    fn finds_the_name_in_each_spelling_of_a_dependency() {
        for (manifest, name) in [
            ("[dependencies]\necs = \"0.1\"", Some("ecs")),
            ("[dev-dependencies]\r\necs.workspace = true\r\n", Some("ecs")),
            ("[dependencies.ecs]\npath = \"x\"", Some("ecs")),
            ("[target.'cfg(unix)'.dependencies]\n\"ecs\" = { version = \"1\" }", Some("ecs")),
            ("[dependencies]\nmy-ecs = { path = \"../ecs\", package = \"ecs\" }", Some("my_ecs")),
            ("[dependencies.sim]\nversion = \"1\"\npackage = 'ecs' # renamed", Some("sim")),
            ("[package]\nname = \"ecs\"", Some("ecs")),
            ("[dependencies]\necs-macros = \"1\"\n# ecs = \"1\"\nengine = { path = \"ecs\" }", None),
            ("[workspace.dependencies]\necs = \"1\"\n[features]\necs = []", None),
        ] {
            assert_eq!(dependency_name(manifest, |_| true).as_deref(), name, "{manifest}");
        }
    }

    #[test]
    fn passes_over_a_dependency_that_this_build_lacks() {
        let manifest = "[dev-dependencies]\necs = \"1\"\n[dependencies]\nsim = { package = \"ecs\" }";
        assert_eq!(dependency_name(manifest, |name| name == "sim").as_deref(), Some("sim"));
        assert_eq!(dependency_name(manifest, |_| false), None);
    }
}
