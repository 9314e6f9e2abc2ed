//! A path's frame time as a straight line: a fixed cost, and a cost for each megabyte.

use cardioid::gl::Format;

use super::report::{Fit, Row};

fn pixel_bytes(format: &str) -> f64 {
    Format::ALL.iter().find(|known| known.name() == format).map_or(4, |format| format.bytes([1, 1])) as f64
}

/// Fits the line to all sizes but the middle one, if there are three or more.
pub fn fit(series: &[Row], name: &str) -> Option<Fit> {
    let format = series[0].format.clone()?;
    let mut rows: Vec<&Row> = series.iter().filter(|row| row.name == name && row.runs > 0).collect();
    rows.sort_by(|a, b| a.pixels().total_cmp(&b.pixels()));
    rows.dedup_by_key(|row| row.pixels());
    let held_out = (rows.len() >= 3).then(|| rows.remove(rows.len() / 2));
    let point = |row: &Row| (row.pixels() * pixel_bytes(&format) / 1e6, row.p50_ms.unwrap_or(0.0));

    // Least squares on relative errors, or the largest size alone would decide.
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        rows.iter().map(|row| point(row)).map(|(x, y)| term(x, y) / (y * y)).sum::<f64>()
    };
    let (weight, x, y) = (sum(&|_, _| 1.0), sum(&|x, _| x), sum(&|_, y| y));
    let slope = (weight * sum(&|x, y| x * y) - x * y) / (weight * sum(&|x, _| x * x) - x * x);
    let fixed = (y - slope * x) / weight;
    let error = held_out.map(point).map(|(x, y)| (fixed + slope * x) / y - 1.0);
    (rows.len() >= 2 && slope.is_finite()).then(|| Fit {
        name: name.into(),
        fixed_ms: fixed,
        ms_per_megabyte: slope,
        held_out: held_out.map(Row::size),
        held_out_error: error,
        format: format.clone(),
    })
}
