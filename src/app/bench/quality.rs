//! How near a picture is to the true one.

/// The peak signal-to-noise ratio in decibels, on sRGB bytes. Equal pictures score 99.
pub fn psnr(picture: &[[u8; 4]], truth: &[[u8; 4]]) -> f64 {
    let mut squares = 0_u64;
    for (pixel, right) in picture.iter().zip(truth) {
        squares +=
            (0..3).map(|channel| u64::from(pixel[channel].abs_diff(right[channel])).pow(2)).sum::<u64>();
    }
    let mean_square = squares as f64 / (3 * truth.len()) as f64;
    (10.0 * (255.0 * 255.0 / mean_square).log10()).min(99.0)
}

/// The contrast between neighbouring pixels, as a share of the true picture's: 1 is as sharp, and 0.5 is
/// blurred. PSNR alone would not show blur, which raises the score of a noisy picture. Returns `None` if
/// the true picture has no contrast.
pub fn sharpness(picture: &[[u8; 4]], truth: &[[u8; 4]], width: u32) -> Option<f64> {
    let contrast = |pixels: &[[u8; 4]]| {
        let mut total = 0_u64;
        for pair in pixels.chunks(width as usize).flat_map(|row| row.windows(2)) {
            total +=
                (0..3).map(|channel| u64::from(pair[0][channel].abs_diff(pair[1][channel]))).sum::<u64>();
        }
        total as f64
    };
    Some(contrast(picture) / contrast(truth)).filter(|ratio| ratio.is_finite())
}

#[test]
fn the_measures_follow_their_definitions() {
    let grey = |levels: [u8; 4]| levels.map(|level| [level, level, level, 255]);
    let (truth, blurred) = (grey([0, 102, 102, 0]), grey([25, 76, 76, 25]));
    assert!((psnr(&grey([51, 153, 51, 51]), &truth) - 13.979).abs() < 0.001);
    assert_eq!((psnr(&truth, &truth), sharpness(&blurred, &truth, 2)), (99.0, Some(0.5)));
    assert_eq!(sharpness(&truth, &grey([9, 9, 7, 7]), 2), None);
}
