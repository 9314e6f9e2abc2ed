//! Measurements, as people read them.

/// The value at `share` of the way through `samples`, by nearest rank; zero if there are none.
pub fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(((share * sorted.len() as f64).ceil() as usize).saturating_sub(1)).copied().unwrap_or(0.0)
}

/// Three significant digits, or more for large numbers.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.max(0.1).log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$}")
}

/// A count of bytes for people.
pub fn bytes_text(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// How the time `own` compares with `other`, in words that come before the other's name.
pub fn against(other: f64, own: f64) -> String {
    match other / own {
        ratio if ratio >= 1.05 => format!("{ratio:.1} times faster than"),
        ratio if 1.0 / ratio >= 1.05 => format!("{:.1} times slower than", 1.0 / ratio),
        _ => "level with".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let samples: Vec<f64> = (1..=100).rev().map(f64::from).collect();
        assert_eq!(
            [0.0, 0.5, 0.95, 0.99, 1.0].map(|share| percentile(&samples, share)),
            [1.0, 50.0, 95.0, 99.0, 100.0]
        );
    }

    #[test]
    fn a_comparison_says_which_way_it_goes() {
        assert_eq!(
            [3.0, 2.04, 1.96, 1.0].map(|other| against(other, 2.0)),
            ["1.5 times faster than", "level with", "level with", "2.0 times slower than"]
        );
    }
}
