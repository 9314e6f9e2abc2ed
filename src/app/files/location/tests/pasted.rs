//! Locations as people paste them.

use proptest::prelude::*;

use crate::files::Location;
use crate::fractal::Decimal;
use crate::testing::seeded;

/// The centre and the zoom.
fn place(text: &str) -> [Decimal; 3] {
    let view = Location::parse(text).unwrap_or_else(|error| panic!("{text:?}: {error:#}")).scene.view;
    let [re, im] = view.centre;
    [re, im, view.zoom]
}

fn numbers(texts: [&str; 3]) -> [Decimal; 3] {
    texts.map(|text| text.parse().unwrap())
}

#[test]
fn every_way_to_write_a_place_gives_that_place() {
    for text in [
        "Re = -0.743643887037 Im = 0.131825904205 Zoom = 2500",
        "Real: -0.743643887037\nImag: 0.131825904205\nMagnification: 2.5e3",
        "Real part: −0.743643887037\nImaginary part: +0.131825904205i\nZoom factor: 2.5×10^3",
        "Re(c) = –0.743643887037; Im(c) = 0.131825904205; zoom 2.5 x 10³",
        "x = -0.743643887037, y = 0.131825904205, zoom: 2,500.0",
        "-0.743643887037, 0.131825904205 zoom 2500",
        "(x, y) = (-0.743643887037, 0.131825904205), 2500x magnification",
        "-0.743643887037 0.131825904205\nzoom 2 500",
        "-0.743643887037 + 0.131825904205i at a zoom of 2.5 thousand",
        "c = —0.743643887037+i*0.131825904205, magnification 2.5*10**3",
        "-0,743643887037 + 0,131825904205 i, Zoom 2,5E3",
        "−0.743 643 887 037 + 0.131 825 904 205 i, zoom 2.5·10^{3}",
        "Re: -0.7\n43643887037\nIm: 0.1\n31825904205\nZoom: 2.5\ne3",
        "Re: -0.743643\\\n887037\n\nIm: 1.\n\n31825904205e-1\n\nZoom: 2500",
        "> > The real part is -0.743643\n> > 887037\n> > Imaginary part: 0.13182590\n> > 4205\n> > Zoom: 2500",
        "Subject: Re: seahorses\n\nTry this!\n```text\nRe: -0.743643887037\nIm: 0.131825904205\nZoom: 2500\n```\nIt took 3 hours.",
        "- **Re:** `-0.743643887037`\n- **Im:** `0.131825904205`\n- **Zoom:** 2500×",
        "In 2019, 2 of us zoomed in at -0.743643887037, 0.131825904205. The zoom was 2500, at 1920 x 1080.",
        r#"{"re": "-0.743643887037", "im": "0.131825904205", "zoom": "2500"}"#,
        "You were at --center -0.743643887037,0.131825904205 --zoom 2500 --iterations 1000, saved as a-1.toml",
        "Look:\n```toml\n[location]\nreal = \"-0.743643887037\"\nimag = \"0.131825904205\"\nzoom = \"2500\"\n```\nNice?",
        "real = \"-0.743643887037\"\nimag = \"0.131825904205\"\nzoom = \"2.5E3\"",
    ] {
        assert_eq!(place(text), numbers(["-0.743643887037", "0.131825904205", "2500"]), "{text:?}");
    }
    for (text, expected) in [
        ("0.25 - 0.5i, zoom 10^50", ["0.25", "-0.5", "1e50"]),
        ("-1.75, 0 zoom e100", ["-1.75", "0", "1e100"]),
        ("0 + 1i, zoom 2^10", ["0", "1", "1024"]),
        ("--center 0,1 --zoom 1e1000", ["0", "1", "1e1000"]),
        ("-1.5 -0.001 zoom 1,000,000", ["-1.5", "-0.001", "1e6"]),
        ("Re: - 0.5\nIm: 6.1×10⁻³\nZoom - 20", ["-0.5", "0.0061", "20"]),
    ] {
        assert_eq!(place(text), numbers(expected), "{text:?}");
    }
    for text in [
        "0.3, 0.5 zoom 9 5000 iterations",
        "Re: 0.3\nZoom: 9\nIm: 0.5\n5000 iterations",
        "0.3 0.5 zoom 9 max_iter=5e3",
    ] {
        assert_eq!(place(text), numbers(["0.3", "0.5", "9"]), "{text:?}");
        assert_eq!(Location::parse(text).unwrap().scene.limit(), 5000, "{text:?}");
    }
}

#[test]
fn only_the_formats_that_say_so_have_the_imaginary_axis_down() {
    let is_down = |text| Location::parse(text).unwrap().scene.view.flipped;
    assert!(is_down("Re: 0.1\nIm: 0.2") && is_down("real = \"0.1\"\nimag = \"0.2\""));
    assert!(!is_down("Re = 0.1\nIm = 0.2") && !is_down("Real: 0.1\nImag: 0.2") && !is_down("0.1 + 0.2i"));
}

#[test]
fn what_is_missing_or_ambiguous_is_named() {
    for (text, cause) in [
        ("Re: -0.743643887037", "no Im and no Zoom"),
        ("Zoom: 1e10", "no Re and no Im"),
        ("Re: 0.1\nIm: none", "Im: \"none\" is not a number"),
        ("Re: 0.1\nIm: 0.2\nZoom: huge", "Zoom: \"huge\""),
        ("Re: 0.1\nIm: 0.2\nZoom: 5k", "\"5k\""),
        ("Re: -3/4\nIm: 0.2", "\"3/4\""),
        ("Re: 0.1\nIm: 0.2\nZoom: 1,500", "thousands"),
        ("Re: 0.1\nIm: 0.2\nZoom: 1e1\n2", "more of its digits"),
        ("Re: 0.1\nIm: 0.2\n2024 was the year", "more of its digits"),
        ("-0.745, 0.113 100", "third number"),
        ("Re = 0.1\nIm = 0.11\n500", "more of its digits"),
        ("Re: 0.1\nIm: 0.131825904205311970493\n500\nZoom: 9", "more of its digits"),
        ("Re: 0.743 643\nIm: 0.2", "more of its digits"),
        ("Real - 0.74\nImag - 0.13", "minus"),
        ("my place - 0.74, 0.13", "minus"),
        ("0.1, 0.2 or 0.3, 0.4", "two real parts"),
        ("Re: 0.1\nIm: 0.2\nRe: 0.3\nIm: 0.4", "two real parts"),
        ("0.1, 0.2, 1e10", "third number"),
        ("0.1 + 0.2i @ 1e-10", "1e-10 has no name"),
        ("0.1 + 0.2i, radius 0.001", "\"radius\" and no zoom"),
        ("[location]\nre = \"-0.75\"\nim = \"0.1\"", "not im or re"),
        ("[location]\nreal = \"-0.75\"\nzoom = \"9\"", "no location.imag"),
    ] {
        let error = Location::parse(text).map_err(|error| format!("{error:#}")).expect_err(text);
        assert!(error.contains(cause), "{text:?}: {error}");
    }
    const KFR: &str = "Re: 0\nIm: 0\nZoom: 1\n";
    const TOML: &str = "[location]\nreal = 0\nimag = 0\nzoom = 1\n";
    for (text, warning) in [
        ("0.1 + 0.2i".into(), "no zoom"),
        ("0.1 + 0.2i, zoom 9, rotated by 30 degrees".into(), "rotation"),
        (format!("{KFR}Angle: -45"), "rotation"),
        ("program = \"fraktaler-3\"\nlocation.real = \"-1\"".into(), "no location.imag"),
        (format!("{KFR}Zoom: 2"), "two zooms"),
        (format!("{KFR}StretchAmount: 0.5"), "StretchAmount: 0.5"),
        (format!("{KFR}Ratio: 400"), "stretch (Ratio: 400)"),
        (format!("{KFR}Colors: 1,2,3,"), "colours"),
        (format!("{TOML}[colour]\nshader = \"\""), "colours"),
        (format!("{TOML}[bailout]\niteration = 9"), "bailout.iteration = 9"),
    ] {
        let warnings = Location::parse(&text).unwrap().warnings().join("; ");
        assert!(warnings.contains(warning), "{text:?}: {warnings}");
    }
    for text in
        [format!("{KFR}Rotate: 0.000\nRatio: 360.0\nreal: 1"), format!("{TOML}[image]\nsubframes = 1")]
    {
        assert_eq!(Location::parse(&text).unwrap().warnings(), [""; 0]);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_mix_of_names_dashes_wraps_and_quotes_gives_the_same_place(
        re in "-?[01]\\.[0-9]{1,150}", im in "-?0\\.[0-9]{1,150}", power in 0..5000_u32,
        names in prop::sample::select(&[["Re: ", "Im: "], ["real = ", "imag = "], ["X: ", "Y: "], ["Real part is ", "Imaginary part is "]][..]),
        zoom in prop::sample::select(&["Zoom: 1e", "zoom 10^", "Magnification = 1.0 × 10^", "Zoom: 1,0E+"][..]),
        dash in prop::sample::select(&Decimal::DASHES[..]), columns in 24..80_usize,
        quote in "(> ){0,2}", before in "(Hello all,\n|```\n)?", after in "(\n```|\nHave fun!)?",
    ) {
        let lines = [format!("{}{re}", names[0]), format!("{}{im}", names[1]), format!("{zoom}{power}")];
        let wrap = |line: &String| match line.find('.') {
            Some(_) if !line.starts_with(zoom) => line.as_bytes().chunks(columns).map(|part| String::from_utf8_lossy(part).into()).collect(),
            _ => vec![line.clone()],
        };
        let body: Vec<String> = lines.iter().flat_map(wrap).map(|line| format!("{quote}{line}")).collect();
        let text = format!("{before}{}{after}", body.join("\n").replace('-', &dash.to_string()));
        // A number that is broken only once, a few digits before its end, may raise a doubt.
        let is_short_tail = |line: &String| (columns + 1..=columns + 10).contains(&line.len());
        if !lines.iter().any(is_short_tail) || Location::parse(&text).is_ok() {
            prop_assert_eq!(place(&text), numbers([&re, &im, &format!("1e{power}")]));
        }
    }

    #[test]
    fn any_text_is_refused_or_valid(text in "(Re|Im|zoom|iterations|x|i|e|10|[0-9]{1,4}|[-+.,:=^*()²− \n]){0,24}") {
        if let Ok(location) = Location::parse(&text) {
            prop_assert!(location.scene.check().is_ok());
        }
    }
}
