//! A path's frame time as a straight line: a fixed cost, and a cost for each megabyte.

use cardioid::gl::Format;

use super::report::{Fit, Row};

fn pixel_bytes(format: &str) -> f64 {
    Format::ALL.iter().find(|known| known.name() == format).map_or(4, |format| format.bytes([1, 1])) as f64
}

/// Fits a line to the rows called `name`. With three sizes or more, the middle one is held out of the fit,
/// and shows how well the line predicts.
pub fn fit(series: &[Row], name: &str) -> Option<Fit> {
    let format = series[0].format.clone()?;
    let mut rows: Vec<&Row> = series.iter().filter(|row| row.name == name && row.runs > 0).collect();
    rows.sort_by(|a, b| a.pixels().total_cmp(&b.pixels()));
    rows.dedup_by_key(|row| row.pixels());
    let held_out = if rows.len() >= 3 { Some(rows.remove(rows.len() / 2)) } else { None };

    // A point's x is in megabytes, and its y in milliseconds.
    let point = |row: &Row| (row.pixels() * pixel_bytes(&format) / 1e6, row.p50_ms.unwrap_or(0.0));
    let points: Vec<(f64, f64)> = rows.into_iter().map(point).collect();
    let (fixed, slope) = line_through(&points)?;
    Some(Fit {
        name: name.into(),
        fixed_ms: fixed,
        ms_per_megabyte: slope,
        held_out: held_out.map(Row::size),
        held_out_error: held_out.map(point).map(|(x, y)| (fixed + slope * x) / y - 1.0),
        format,
    })
}

/// The intercept and the slope, by least squares on relative errors. With absolute errors, the largest
/// size alone would decide the line.
fn line_through(points: &[(f64, f64)]) -> Option<(f64, f64)> {
    let [mut weights, mut sum_x, mut sum_y, mut sum_xx, mut sum_xy] = [0.0; 5];
    for &(x, y) in points {
        let weight = 1.0 / (y * y);
        weights += weight;
        sum_x += weight * x;
        sum_y += weight * y;
        sum_xx += weight * x * x;
        sum_xy += weight * x * y;
    }
    let slope: f64 = (weights * sum_xy - sum_x * sum_y) / (weights * sum_xx - sum_x * sum_x);
    let intercept = (sum_y - slope * sum_x) / weights;
    (points.len() >= 2 && slope.is_finite()).then_some((intercept, slope))
}
