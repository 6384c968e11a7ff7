//! The table in the manual has each limit, with its value.

use std::collections::BTreeMap;

fn number(text: &str) -> u64 {
    let digits: String = text.chars().take_while(|c| !c.is_whitespace()).filter(char::is_ascii_digit).collect();
    let unit = if text.ends_with("<< 20") || text.ends_with(" MiB") { 20 } else { 0 };
    let unit = if text.ends_with("<< 30") || text.ends_with(" GiB") { 30 } else { unit };
    digits.parse::<u64>().unwrap() << unit
}

#[test]
fn the_table_and_the_constants_agree() {
    let constants = include_str!("../../../src/support/limits.rs").lines().filter_map(|line| {
        let (name, rest) = line.split_once("const ")?.1.split_once(':')?;
        Some((name, number(rest.split_once("= ")?.1.strip_suffix(';')?)))
    });
    let rows = include_str!("../../../docs/limits.md").lines().filter_map(|line| {
        let ["", _, value, name, ""] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else { return None };
        Some((name.strip_prefix('`')?.strip_suffix('`')?, number(value)))
    });
    let constants: BTreeMap<_, _> = constants.collect();
    assert_eq!(constants["CONDITIONS"], 5_000);
    assert_eq!(rows.collect::<BTreeMap<_, _>>(), constants);
}
