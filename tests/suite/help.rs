//! The first help page, and the pages behind it.

use crate::support::*;

#[test]
fn the_first_help_is_short_and_the_rest_is_under_each_command() {
    let sandbox = Sandbox::new();
    let printed = |arguments: &str| {
        let output = sandbox.command(env!("CARGO_BIN_EXE_cardioid"), arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}");
        String::from_utf8(output.stdout).unwrap()
    };
    let first = printed("--help");
    assert!(first.lines().count() <= 50 && first.contains("Examples:"), "{first}");
    for shown in ["[LOCATION]  ", "--tour", "--at", "--julia", "--power", "--size", "--kernel"] {
        assert!(first.contains(shown), "{shown} in {first}");
    }
    assert!(!first.contains("--light-angle"));
    assert!(printed("view --help").contains("--light-angle"));
    assert!(
        printed("completions fish")
            .lines()
            .any(|line| line.contains("needs_command") && line.contains("light-angle"))
    );
}
