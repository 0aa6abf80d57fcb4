//! The list of known failures. It is exact: a listed check must fail, unless it is marked `?`, and any other
//! must not.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};

use crate::plan::Check;

/// Checks that fail on this route with this driver, for one cause.
#[derive(Debug)]
pub(crate) struct Known {
    /// `SUITE/NAME`.
    pub file: String,
    /// As the list writes it.
    pub pattern: String,
    pub cause: String,
    /// The outcome depends on the machine.
    pub may_pass: bool,
    lines: RangeInclusive<u32>,
    variant: String,
}

impl Known {
    pub(crate) fn covers(&self, file: &str, check: &Check) -> bool {
        self.file == file && self.lines.contains(&check.line) && (self.variant == "*" || self.variant == check.variant)
    }
}

/// The entries of the list that apply to `route` on the driver with this `description`.
pub(crate) fn parse(text: &str, route: &str, driver: &str) -> Result<Vec<Known>> {
    let mut known = Vec::new();
    let mut cause = None;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with(' ') {
            let entries = cause
                .context("an entry needs a cause above it")
                .and_then(|cause| parse_entry(line, cause, route, driver));
            known.extend(entries.with_context(|| format!("line {number}"))?);
        } else {
            cause = Some(line);
        }
    }
    Ok(known)
}

/// `[TARGET,...:]ROUTE,... SUITE/NAME CHECK... [NAME<VERSION | NAME>=VERSION]...`
fn parse_entry(line: &str, cause: &str, route: &str, driver: &str) -> Result<Vec<Known>> {
    let (bounds, words): (Vec<&str>, Vec<&str>) = line.split_whitespace().partition(|word| word.contains(['<', '>']));
    let [routes, file, patterns @ ..] = &words[..] else { bail!("expected routes, a file and checks") };
    let [targets, routes] = with_target(routes);
    let [target, route] = with_target(route);
    let mut applies = targets.split(',').any(|name| name == target) && routes.split(',').any(|name| name == route);
    for bound in bounds {
        applies &= within(driver, bound).with_context(|| format!("`{bound}` is no bound on a version"))?;
    }
    let parse_pattern = |&pattern: &&str| {
        let checks = pattern.trim_end_matches('?');
        let (lines, variant) = checks.split_once('@').unwrap_or((checks, ""));
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        let lines = first.parse()?..=last.parse()?;
        Ok(Known {
            file: file.to_string(),
            pattern: pattern.into(),
            cause: cause.into(),
            may_pass: pattern.ends_with('?'),
            lines,
            variant: variant.into(),
        })
    };
    let entries = patterns.iter().map(parse_pattern).collect::<Result<_>>()?;
    Ok(if applies { entries } else { Vec::new() })
}

fn with_target(routes: &str) -> [&str; 2] {
    routes.split_once(':').map_or(["spirv", routes], Into::into)
}

/// Whether the version that follows the bound's name in `driver` is within it. If there is none, it is not.
fn within(driver: &str, bound: &str) -> Option<bool> {
    let numbers = |text: &str| text.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    let (name, limit) = bound.split_once('<').or(bound.split_once(">="))?;
    let words: Vec<&str> = driver.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let after_name = words.array_windows().filter(|[word, _]| word.eq_ignore_ascii_case(name));
    let version = after_name.map(|[_, next]| numbers(next.trim_start_matches('v'))).find(|parts| !parts.is_empty());
    Some(version.is_some_and(|version| (version < numbers(limit)) == bound.contains('<')))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str = "# A comment.\nOne cause.\n  sm4,hlsl suite/a 5-7 9@5.1\nAnother.\n  sm4 suite/b 3 mesa<23.1\n";

    fn listed(route: &str, driver: &str, file: &str, line: u32, variant: &str) -> bool {
        let check = Check { line, variant: variant.into() };
        parse(LIST, route, driver).unwrap().iter().any(|known| known.covers(file, &check))
    }

    #[test]
    fn an_entry_covers_only_its_routes_lines_and_variants() {
        assert!(listed("hlsl", "", "suite/a", 6, "") && listed("hlsl", "", "suite/a", 9, "5.1"));
        assert!(!listed("hlsl", "", "suite/a", 8, "") && !listed("hlsl", "", "suite/a", 9, "5.0"));
        assert!(!listed("sm1", "", "suite/a", 6, ""));
    }

    #[test]
    fn an_entry_is_for_spirv_unless_it_names_targets() {
        let applies = |routes, route| !parse(&format!("A cause.\n  {routes} suite/a 5"), route, "").unwrap().is_empty();
        assert!(applies("glsl,msl:sm1,sm4", "msl:sm4") && applies("spirv,glsl:sm4", "sm4"));
        assert!(!applies("sm4", "glsl:sm4") && !applies("glsl:sm4", "sm4") && !applies("glsl:sm1", "glsl:sm4"));
    }

    #[test]
    fn a_bound_picks_the_driver() {
        assert!(listed("sm4", "llvmpipe, Mesa 22.3.6 (LLVM 15.0.6)", "suite/b", 3, ""));
        assert!(!listed("sm4", "llvmpipe, Mesa 23.10.1 (LLVM 15.0.6)", "suite/b", 3, ""));
        assert!(!listed("sm4", "another driver", "suite/b", 3, ""));
        assert_eq!(within("Mesa 22.3.6 SPIRV-Tools v2023.1 unknown hash", "spirv-tools>=2023.1"), Some(true));
        assert_eq!(within("NVIDIA H200, OpenGL 4.5.0 NVIDIA 580.178.04", "nvidia>=580"), Some(true));
        assert_eq!(within("NVIDIA, 580.178.04", "nvidia<580"), Some(false));
    }

    #[test]
    fn only_a_marked_check_may_pass() {
        let known = parse("A cause.\n  sm4 suite/a 5 7?", "sm4", "").unwrap();
        assert_eq!(Vec::from_iter(known.iter().map(|it| (*it.lines.start(), it.may_pass))), [(5, false), (7, true)]);
    }

    #[test]
    fn an_entry_without_a_cause_is_refused() {
        assert!(parse("  sm4 suite/a 5\n", "sm4", "").is_err());
    }
}
