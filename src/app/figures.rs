//! Percentiles, and the wording of measurements and dates.

use std::time::SystemTime;

/// The value that is `share` of the way through the sorted `samples`, so 0.5 gives the median. It is always
/// one of the samples, or zero if there are none.
pub fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(((share * sorted.len() as f64).ceil() as usize).saturating_sub(1)).copied().unwrap_or(0.0)
}

/// `value` to three significant digits, as in 1.23 or 45.6. A larger number keeps all its whole digits.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.max(0.1).log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$}")
}

/// A large count for people: 950, 12.3k or 4.56M.
pub fn count_text(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..999_500 => format!("{}k", figure(count as f64 / 1e3)),
        _ => format!("{}M", figure(count.max(1_000_000) as f64 / 1e6)),
    }
}

/// A count of bytes for people: 950 B, 12.3 kB or 4.6 MB.
pub fn bytes_text(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Compares the time `own` with the time `other`, in words such as "1.5 times faster than".
pub fn against(other: f64, own: f64) -> String {
    match other / own {
        ratio if ratio >= 1.05 => format!("{ratio:.1} times faster than"),
        ratio if 1.0 / ratio >= 1.05 => format!("{:.1} times slower than", 1.0 / ratio),
        _ => "level with".into(),
    }
}

/// The date in UTC, as 2026-01-31.
pub fn today() -> String {
    date_after(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() / 86_400))
}

/// The date that is `days` after 1970-01-01.
fn date_after(mut days: u64) -> String {
    let (mut year, mut month) = (1970_u64, 0);
    loop {
        let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = [31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            return format!("{year}-{:02}-{:02}", month + 1, days + 1);
        }
        days -= length;
        month = (month + 1) % 12;
        if month == 0 {
            year += 1;
        }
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
    fn a_number_that_rounds_up_takes_the_next_unit() {
        assert_eq!([999_499, 999_999].map(count_text), ["999k", "1.00M"]);
        assert_eq!([999_949, 999_999, 999_999_999].map(bytes_text), ["999.9 kB", "1.0 MB", "1.0 GB"]);
    }

    #[test]
    fn a_comparison_says_which_way_it_goes() {
        assert_eq!(
            [3.0, 2.04, 1.96, 1.0].map(|other| against(other, 2.0)),
            ["1.5 times faster than", "level with", "level with", "2.0 times slower than"]
        );
    }

    #[test]
    fn dates_follow_the_calendar() {
        assert_eq!(
            [0, 11_016, 20_812, 47_541].map(date_after),
            ["1970-01-01", "2000-02-29", "2026-12-25", "2100-03-01"]
        );
    }
}
