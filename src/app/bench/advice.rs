//! From the paths' times to a decision: a straight line for each path, and advice in plain words.

use super::fit::{fit, pixel_bytes};
use super::report::{Fit, Report, Row};
use super::statistics::ratio_interval;
use crate::figures::figure;

/// A fit that misses by more than this is not used for advice.
const WORST_FIT: f64 = 0.15;

/// How `own` compares with `other`, if the runs can tell.
fn comparison(own: &Row, other: &Row) -> String {
    let ratio = other.p50_ms.unwrap_or(0.0) / own.p50_ms.unwrap_or(1.0);
    match ratio_interval(&other.samples, &own.samples) {
        Some([low, _]) if low > 1.0 && ratio >= 1.05 => format!("{ratio:.1} times as fast as {}", other.name),
        Some([_, high]) if high < 1.0 && ratio <= 1.0 / 1.05 => {
            format!("{:.1} times slower than {}", 1.0 / ratio, other.name)
        }
        Some([low, high]) if low > 0.9 && high < 1.1 => format!("level with {}", other.name),
        _ => format!("inconclusive against {}", other.name),
    }
}

/// The paths that ran at one size, fastest first.
fn ranking(group: &[Row]) -> Vec<&Row> {
    let mut ran: Vec<&Row> = group.iter().filter(|row| row.is_path() && row.runs > 0).collect();
    ran.sort_by(|a, b| a.p50_ms.unwrap_or(0.0).total_cmp(&b.p50_ms.unwrap_or(0.0)));
    ran
}

fn clearly_faster(own: &Row, other: &Row) -> bool {
    ratio_interval(&other.samples, &own.samples).is_some_and(|[low, _]| low > 1.0)
}

fn copies(row: &Row) -> bool {
    row.host_bytes.is_some_and(|bytes| bytes > 0)
}

/// Which path to use: the one that no other clearly beats at any size, if there is one.
fn choice(rankings: &[Vec<&Row>]) -> String {
    let leads = |ranking: &Vec<&Row>| ranking.get(1).is_none_or(|second| clearly_faster(ranking[0], second));
    let overall = &rankings[rankings.len() - 1][0].name;
    let unbeaten = |ranking: &Vec<&Row>| {
        ranking.iter().any(|row| row.name == *overall && !clearly_faster(ranking[0], row))
    };
    let sizes = |wanted: &dyn Fn(&Vec<&Row>) -> bool| {
        rankings
            .iter()
            .filter(|ranking| wanted(ranking))
            .map(|ranking| ranking[0].size())
            .collect::<Vec<String>>()
            .join(", ")
    };
    let won = sizes(&|ranking| leads(ranking) && ranking[0].name == *overall);
    match (rankings.iter().all(unbeaten), sizes(&|ranking| !leads(ranking))) {
        (true, unclear) if unclear.is_empty() => {
            format!("Use {overall}: it is the fastest at every size measured.")
        }
        (true, unclear) if !won.is_empty() => {
            format!("Use {overall}: it is the fastest at {won}. At {unclear} the lead is inconclusive.")
        }
        (true, _) => format!(
            "The order is inconclusive. No path is clearly faster than {overall}, and more runs may tell."
        ),
        (false, _) => {
            let winner = |ranking: &Vec<&Row>| {
                format!(
                    "{} at {}{}",
                    ranking[0].name,
                    ranking[0].size(),
                    if leads(ranking) { "" } else { " (inconclusive)" }
                )
            };
            format!(
                "The fastest path depends on the size: {}.",
                rankings.iter().map(winner).collect::<Vec<String>>().join(", ")
            )
        }
    }
}

/// Where the lines of `name` and readback-pbo cross, if the runs show each of them ahead somewhere or
/// level at one end.
fn crossing(fits: &[Fit], rankings: &[Vec<&Row>], name: &str) -> Option<String> {
    let trusted = |name: &str| {
        fits.iter()
            .find(|fit| fit.name == name && fit.held_out_error.is_some_and(|error| error.abs() <= WORST_FIT))
    };
    let (own, copy) = (trusted(name)?, trusted("readback-pbo")?);
    let pixels = 1e6 * (own.fixed_ms - copy.fixed_ms)
        / (copy.ms_per_megabyte - own.ms_per_megabyte)
        / pixel_bytes(&own.format);
    let ahead = |ranking: &Vec<&Row>| {
        let find = |name: &str| ranking.iter().find(|row| row.name == name);
        find(name).zip(find("readback-pbo")).is_some_and(|(own, copy)| clearly_faster(own, copy))
    };
    let (smallest, largest) = (&rankings[0], &rankings[rankings.len() - 1]);
    let height = ((pixels * 9.0 / 16.0).sqrt() / 10.0).round() * 10.0;
    (ahead(largest)
        && !ahead(smallest)
        && (smallest[0].pixels() / 4.0..largest[0].pixels()).contains(&pixels))
    .then(|| {
        format!(
            "{name} beats readback-pbo only above about {:.1} megapixels ({:.0}x{height}).",
            pixels / 1e6,
            height * 16.0 / 9.0
        )
    })
}

/// What the best path that copies nothing saves against the best copy.
fn saving(ranking: &[&Row]) -> Option<String> {
    let (own, copy) = (ranking.iter().find(|row| !copies(row))?, ranking.iter().find(|row| copies(row))?);
    let saved = copy.p50_ms? - own.p50_ms?;
    Some(if clearly_faster(own, copy) {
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

/// Gives a report of the paths suite its fits, its advice and its verdict.
pub fn add_to(report: &mut Report) {
    let (mut fits, mut paragraphs, mut verdict) = (Vec::new(), Vec::new(), None);
    for series in report.main_series() {
        let mut rankings: Vec<Vec<&Row>> =
            series.chunk_by(|a, b| a.size() == b.size()).map(ranking).collect();
        rankings.retain(|ranking| !ranking.is_empty());
        rankings.sort_by(|a, b| a[0].pixels().total_cmp(&b[0].pixels()));
        let Some(largest) = rankings.last() else { continue };
        let own: Vec<Fit> = rankings[0].iter().filter_map(|row| fit(series, &row.name)).collect();
        // People mostly ask about these two sizes.
        let at = |height: u32| rankings.iter().find(|ranking| ranking[0].height == height);
        let usual: Vec<&Vec<&Row>> = [1080, 2160].into_iter().filter_map(at).collect();
        let usual = if usual.is_empty() { vec![largest] } else { usual };

        let mut lines = vec![format!("For {}: {}", series[0].subject(), choice(&rankings))];
        lines.extend(
            largest.iter().filter(|row| !copies(row)).filter_map(|row| crossing(&own, &rankings, &row.name)),
        );
        lines.extend(usual.iter().filter_map(|ranking| saving(ranking)));
        if largest.iter().all(|row| copies(row)) {
            lines.push("No path that copies nothing can run here. `cardioid doctor` says why.".into());
        }
        verdict = verdict.or_else(|| {
            let best = usual[0][0];
            let others =
                usual[0].iter().filter(|row| row.name.starts_with("readback") && row.name != best.name);
            let others: Vec<String> = others.map(|other| comparison(best, other)).collect();
            Some(format!(
                "At {}, {} takes {} ms: {}.",
                best.size(),
                best.name,
                figure(best.p50_ms?),
                others.join(", and ")
            ))
        });
        paragraphs.push(lines.join("\n"));
        fits.extend(own);
    }
    report.verdict = verdict.unwrap_or_else(|| "No path could run here.".into());
    report.advice = Some(if paragraphs.is_empty() { report.verdict.clone() } else { paragraphs.join("\n") });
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
                ..Row::new(Suite::Paths, name, "home", size, Ok(samples))
            }
        };
        let sizes = [[1280, 720], [1920, 1080], [3840, 2160]];
        let rows = sizes.iter().flat_map(|&size| paths.iter().map(move |path| row(size, path))).collect();
        let (version, verdict, system) = Default::default();
        let mut report = Report {
            version,
            date: None,
            quick: None,
            system,
            rows,
            verdict,
            advice: None,
            lecture: None,
            fits: Vec::new(),
        };
        add_to(&mut report);
        report
    }

    #[test]
    fn the_fit_finds_both_costs_and_the_advice_the_crossing() {
        let report = report(&[("interop", 0.6, 0.02), ("readback-pbo", 0.3, 0.07)], 0.001);
        let fit = report.fits.iter().find(|fit| fit.name == "interop").unwrap();
        assert!((fit.fixed_ms - 0.6).abs() < 1e-9 && (fit.ms_per_megabyte - 0.02).abs() < 1e-9);
        assert!(fit.held_out.as_deref() == Some("1920x1080") && fit.held_out_error.unwrap().abs() < 1e-9);
        let advice = report.advice.unwrap();
        for part in [
            "readback-pbo at 1280x720, interop at 1920x1080",
            "above about 1.5 megapixels",
            "saves 1.36 ms against readback-pbo: 8.15% of a 60 Hz frame, and 19.6% at 144 Hz",
        ] {
            assert!(advice.contains(part), "{advice}");
        }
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
