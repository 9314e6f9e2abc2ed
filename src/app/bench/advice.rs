//! From the paths' times to a decision, in plain words. Every sentence rests on [`standing`], so none can
//! contradict another or the rows.

use std::time::Duration;

use super::fit::fit;
use super::in_flight::InFlight;
use super::report::{Report, Row};
use super::statistics::{milliseconds, ratio_interval};
use crate::figures::figure;

/// The advice prefers one row to another only if it is at least 5% faster.
pub const WORTH_A_CHOICE: f64 = 1.05;

/// How far a stand-in kernel may be from its `--kernel-ms` without a remark.
const STAND_IN_TOLERANCE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Ahead,
    Behind,
    Level,
    Inconclusive,
}

fn speed_up(own: &Row, other: &Row) -> f64 {
    other.p50_ms.unwrap_or(0.0) / own.p50_ms.unwrap_or(1.0)
}

/// How `own` stands against `other`, as far as the runs can tell.
fn standing(own: &Row, other: &Row) -> Standing {
    let ratio = speed_up(own, other);
    match ratio_interval(&other.samples, &own.samples) {
        Some([low, _]) if low > 1.0 && ratio >= WORTH_A_CHOICE => Standing::Ahead,
        Some([_, high]) if high < 1.0 && ratio <= 1.0 / WORTH_A_CHOICE => Standing::Behind,
        Some([low, high]) if low > 0.9 && high < 1.1 => Standing::Level,
        _ => Standing::Inconclusive,
    }
}

fn beats(own: &Row, other: &Row) -> bool {
    standing(own, other) == Standing::Ahead
}

fn comparison(own: &Row, other: &Row) -> String {
    let (ratio, name) = (speed_up(own, other), &other.name);
    match standing(own, other) {
        Standing::Ahead => format!("{ratio:.1} times as fast as {name}"),
        Standing::Behind => format!("{:.1} times slower than {name}", 1.0 / ratio),
        Standing::Level => format!("level with {name}"),
        Standing::Inconclusive => format!("inconclusive against {name}"),
    }
}

/// The `wanted` rows that ran at one size, fastest first.
fn ranking(group: &[Row], wanted: impl Fn(&Row) -> bool) -> Vec<&Row> {
    let mut ran: Vec<&Row> = group.iter().filter(|row| wanted(row) && row.runs > 0).collect();
    ran.sort_by(|a, b| a.p50_ms.unwrap_or(0.0).total_cmp(&b.p50_ms.unwrap_or(0.0)));
    ran
}

fn find<'a>(ranking: &[&'a Row], name: &str) -> Option<&'a Row> {
    ranking.iter().copied().find(|row| row.name == name)
}

/// Which path to use: the one that no other beats at any size, if there is one. There is a ranking for
/// each size, from the smallest to the largest.
fn choice(rankings: &[Vec<&Row>]) -> String {
    // The candidate is the fastest path at the largest size.
    let overall = &rankings[rankings.len() - 1][0].name;
    let (mut winners, mut won, mut unclear, mut is_beaten) = (Vec::new(), Vec::new(), Vec::new(), false);
    for ranking in rankings {
        let (first, size) = (ranking[0], ranking[0].size());
        let leads = ranking.get(1).is_none_or(|second| beats(first, second));
        is_beaten |= find(ranking, overall).is_none_or(|row| beats(first, row));
        winners.push(format!("{} at {size}{}", first.name, if leads { "" } else { " (not clearly)" }));
        if leads && first.name == *overall { won.push(size) } else { unclear.push(size) }
    }
    if is_beaten {
        format!("The fastest path depends on the size: {}.", winners.join(", "))
    } else if unclear.is_empty() {
        format!("Use {overall}: it is the fastest at every size measured.")
    } else if won.is_empty() {
        format!("The order is inconclusive. No path is clearly faster than {overall}.")
    } else {
        let (won, unclear) = (won.join(", "), unclear.join(", "));
        format!("Use {overall}: it is the fastest at {won}. At {unclear} no path has a clear lead.")
    }
}

/// Where the path `name` is ahead of readback-pbo and where it is not, if that depends on the size.
fn against_the_copy(rankings: &[Vec<&Row>], name: &str) -> Option<String> {
    let mut stretches: Vec<(Standing, Vec<String>)> = Vec::new();
    for ranking in rankings {
        let Some((own, copy)) = find(ranking, name).zip(find(ranking, "readback-pbo")) else { continue };
        let standing = standing(own, copy);
        match stretches.last_mut() {
            Some((last, sizes)) if *last == standing => sizes.push(own.size()),
            _ => stretches.push((standing, vec![own.size()])),
        }
    }
    let mut parts = Vec::new();
    for (standing, sizes) in &stretches {
        let word = match standing {
            Standing::Ahead => "faster",
            Standing::Behind => "slower",
            Standing::Level => "level",
            Standing::Inconclusive => "inconclusive",
        };
        parts.push(format!("{word} at {}", sizes.join(" and ")));
    }
    (parts.len() > 1).then(|| format!("Against readback-pbo, {name} is {}.", parts.join(", ")))
}

/// What the best path that copies nothing saves against the best copy.
fn saving(ranking: &[&Row]) -> Option<String> {
    let (own, copy) = (ranking.iter().find(|row| !row.copies())?, ranking.iter().find(|row| row.copies())?);
    let saved = copy.p50_ms? - own.p50_ms?;
    Some(if beats(own, copy) {
        let [slow, fast] = [60.0, 144.0].map(|hertz: f64| figure(saved * hertz / 10.0));
        format!(
            "At {}, {} saves {} ms against {}: {slow}% of a 60 Hz frame, and {fast}% at 144 Hz.",
            own.size(),
            own.name,
            figure(saved),
            copy.name
        )
    } else {
        format!("At {}, no saving is shown: {} is {}.", own.size(), own.name, comparison(own, copy))
    })
}

/// Which row makes the most frames a second at one size. If that row copies, the best row that does not
/// is named too, and the other way round.
fn throughput(group: &[Row]) -> Option<String> {
    let ranking = ranking(group, |row| row.is_path() || InFlight::named(&row.name).is_some());
    // Each further frame in flight adds delay. So of the rows that the fastest does not clearly beat, the
    // best is the one with the fewest frames in flight.
    let best = |copies: Option<bool>| {
        let rows = ranking.iter().copied().filter(|row| copies.is_none_or(|copies| row.copies() == copies));
        let fastest = rows.clone().next()?;
        rows.filter(|row| !beats(fastest, row)).min_by_key(|row| row.frames_in_flight)
    };
    let rate = |row: &Row| Some(figure(1e3 / row.p50_ms?));
    let winner = best(None)?;
    let mut line = format!(
        "For throughput at {}, use {}: {} frames a second.",
        winner.size(),
        winner.name,
        rate(winner)?
    );
    if let Some(rival) = best(Some(!winner.copies())) {
        line += &format!(" The best {}, {}, makes {}.", rival.kind(), rival.name, rate(rival)?);
    }
    Some(line)
}

/// Says where the stand-in kernel did not take the time that was asked for.
pub fn missed_stand_in(series: &[Row], wanted: Duration) -> Option<String> {
    let mut misses = Vec::new();
    for row in series.iter().filter(|row| row.name == "kernel-alone") {
        let Some(time) = row.p50_ms else { continue };
        if (time / milliseconds(wanted) - 1.0).abs() > STAND_IN_TOLERANCE {
            misses.push(format!("{} ms at {}", figure(time), row.size()));
        }
    }
    let (wanted, taken) = (milliseconds(wanted) as f32, misses.join(", "));
    (!misses.is_empty())
        .then(|| format!("The stand-in missed the {wanted} ms that was asked for. It took {taken}."))
}

/// The fastest path at one size, against the copies.
fn verdict(ranking: &[&Row]) -> Option<String> {
    let best = ranking[0];
    let copies = ranking[1..].iter().filter(|row| row.name.starts_with("readback"));
    let others: Vec<String> = copies.map(|other| comparison(best, other)).collect();
    let time = format!("At {}, {} takes {} ms", best.size(), best.name, figure(best.p50_ms?));
    Some(if others.is_empty() { format!("{time}.") } else { format!("{time}: {}.", others.join(", and ")) })
}

/// Gives a report of the paths suite its fits, its advice and its verdict. `stand_in` is the `--kernel-ms`.
pub fn add_to(report: &mut Report, stand_in: Option<Duration>) {
    let (mut fits, mut lines, mut first_verdict) = (Vec::new(), Vec::new(), None);
    for series in report.main_series() {
        let mut groups: Vec<&[Row]> = series.chunk_by(|a, b| a.size() == b.size()).collect();
        groups.retain(|group| !ranking(group, Row::is_path).is_empty());
        groups.sort_by(|a, b| a[0].pixels().total_cmp(&b[0].pixels()));
        let rankings: Vec<Vec<&Row>> = groups.iter().map(|group| ranking(group, Row::is_path)).collect();
        let Some(largest) = rankings.last() else { continue };
        // People mostly ask about these two sizes.
        let mut usual: Vec<usize> = (0..groups.len()).collect();
        usual.retain(|&index| [1080, 2160].contains(&groups[index][0].height));
        if usual.is_empty() {
            usual.push(groups.len() - 1);
        }

        let series_name = series[0].series_name();
        lines.push(format!(
            "For {series_name}: keep one frame in flight for the least delay. {}",
            choice(&rankings)
        ));
        for row in largest.iter().filter(|row| !row.copies()) {
            lines.extend(against_the_copy(&rankings, &row.name));
        }
        lines.extend(usual.iter().filter_map(|&index| saving(&rankings[index])));
        lines.extend(usual.iter().filter_map(|&index| throughput(groups[index])));
        if largest.iter().all(|row| row.copies()) {
            lines.push("No path that copies nothing can run here. `cardioid doctor` says why.".into());
        }
        lines.extend(stand_in.and_then(|wanted| missed_stand_in(series, wanted)));
        first_verdict = first_verdict.or_else(|| verdict(&rankings[usual[0]]));
        fits.extend(rankings[0].iter().filter_map(|row| fit(series, &row.name)));
    }
    report.verdict = first_verdict.unwrap_or_else(|| "No path could run here.".into());
    report.advice = Some(if lines.is_empty() { report.verdict.clone() } else { lines.join("\n") });
    report.fits = fits;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::Suite;

    /// A report of paths with these fixed costs and costs a megabyte, each run 21 times with `noise`.
    fn report(paths: &[(&str, f64, f64)], noise: f64) -> Report {
        let row = |size: [u32; 2], &(name, fixed, slope): &(&str, f64, f64)| {
            let time = fixed + slope * 4e-6 * f64::from(size[0] * size[1]);
            let samples = (0..21).map(|run| time * (1.0 + noise * (f64::from(run) / 10.0 - 1.0))).collect();
            let host_bytes = Some(name.starts_with("readback").into());
            Row {
                format: Some("rgba8".into()),
                host_bytes,
                frames_in_flight: InFlight::named(name).map(|(_, way)| way.frames),
                ..Row::new(Suite::Paths, name, "home", size, Ok(samples))
            }
        };
        let sizes = [[1280, 720], [1920, 1080], [3840, 2160]];
        let rows = sizes.iter().flat_map(|&size| paths.iter().map(move |path| row(size, path))).collect();
        let mut report = Report { rows, ..Report::default() };
        add_to(&mut report, Some(Duration::from_millis(2)));
        report
    }

    #[test]
    fn the_fit_finds_both_costs_and_the_advice_where_each_path_leads() {
        let report = report(&[("interop", 0.6, 0.02), ("readback-pbo", 0.3, 0.07)], 0.001);
        let fit = report.fits.iter().find(|fit| fit.name == "interop").unwrap();
        assert!((fit.fixed_ms - 0.6).abs() < 1e-9 && (fit.ms_per_megabyte - 0.02).abs() < 1e-9);
        assert!(fit.held_out.as_deref() == Some("1920x1080") && fit.held_out_error.unwrap().abs() < 1e-9);
        let advice = report.advice.unwrap();
        for part in [
            "readback-pbo at 1280x720, interop at 1920x1080",
            "interop is slower at 1280x720, faster at 1920x1080 and 3840x2160",
            "saves 1.36 ms against readback-pbo: 8.15% of a 60 Hz frame, and 19.6% at 144 Hz",
        ] {
            assert!(advice.contains(part), "{advice}");
        }
    }

    #[test]
    fn a_verdict_with_nothing_to_compare_is_a_whole_sentence() {
        let verdict = report(&[("readback", 2.0, 0.0)], 0.001).verdict;
        assert!(verdict.ends_with("readback takes 2.00 ms."), "{verdict}");
    }

    #[test]
    fn a_lead_of_two_percent_is_level_in_every_sentence() {
        let advice = report(&[("interop", 0.59, 0.021), ("readback-pbo", 0.3, 0.058)], 0.001).advice.unwrap();
        for part in ["level at 1920x1080", "interop is level with readback-pbo", "at 1920x1080 (not clearly)"]
        {
            assert!(advice.contains(part), "{advice}");
        }
    }

    #[test]
    fn a_pipelined_copy_can_win_on_throughput_but_not_by_a_hair() {
        let advice = |pipelined: f64| {
            let rows = [
                ("interop", 1.0, 0.0),
                ("readback-pbo", 2.0, 0.0),
                ("readback-pbo-pipelined", pipelined, 0.0),
            ];
            report(&rows, 0.001).advice.unwrap()
        };
        let won = "use readback-pbo-pipelined: 2000 frames a second. The best path with no copy through the host, interop, makes 1000.";
        assert!(
            advice(0.5).contains(won) && advice(0.5).contains("least delay. Use interop"),
            "{}",
            advice(0.5)
        );
        assert!(advice(0.98).contains("For throughput at 1920x1080, use interop"), "{}", advice(0.98));
    }

    #[test]
    fn a_stand_in_that_misses_its_time_says_where() {
        let advice = report(&[("mapped", 3.0, 0.0), ("kernel-alone", 1.9, 0.02)], 0.001).advice.unwrap();
        assert!(
            advice.ends_with("missed the 2 ms that was asked for. It took 2.56 ms at 3840x2160."),
            "{advice}"
        );
    }

    #[test]
    fn noise_makes_it_inconclusive() {
        let paths = [("mapped", 1.0, 1.0), ("readback-pbo", 1.2, 1.2)];
        assert!(report(&paths, 0.01).advice.unwrap().contains("Use mapped: it is the fastest at every size"));
        let Report { advice, verdict, .. } = report(&paths, 0.9);
        let advice = advice.unwrap();
        assert!(advice.contains("The order is inconclusive") && !advice.contains("saves"), "{advice}");
        assert!(verdict.contains("inconclusive") && !verdict.contains("times"), "{verdict}");
    }
}
