//! Location files.

use crate::files::Location;
use crate::fractal::Scene;
use proptest::prelude::*;

use crate::fractal::{Colouring, Gradient, Method};
use crate::names::Named;
use crate::testing::seeded;
use crate::testing::*;

const KFR: &str = "Re: -0.74364388703715870475219150611477\nIm: 0.1318259\nZoom: 1.00e014\nIterations: 1500\nreal: 1\nZoom: 5\n";
const TOML: &str = "program = \"fraktaler-3\"\nlocation.real = \"\"\"\n-0.74364388703715870\\\n475219150611477\"\"\"\n\
    location.imag = 0.1318259\nlocation.zoom = 100000000000000\n[bailout]\niterations = 1500.0\nescape_radius = 256\n";

fn expected(flipped: bool) -> Scene {
    let mut scene = scene("-0.74364388703715870475219150611477", "0.1318259", "1e14", 1500, [1, 1]);
    // Only the TOML has a size: Fraktaler 3's default.
    (scene.view.flipped, scene.view.size) = (flipped, if flipped { [1, 1] } else { [1024, 576] });
    scene
}

#[test]
fn files_open_however_they_were_saved() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (text, flipped) in [(KFR, true), (TOML, false)] {
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<u8>>()
        };
        let mut forms = [
            text.into(),
            text.replace('\n', "\r\n"),
            format!("\u{feff}\n\n  {}", text.replace(": ", " :  ")),
        ]
        .map(String::into_bytes)
        .to_vec();
        forms.extend([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]);
        forms.extend(flipped.then(|| text.replace('.', ",").into_bytes()));
        for form in forms {
            std::fs::write(&file, &form).unwrap();
            assert_eq!(Location::open(file.path()).unwrap().scene, expected(flipped));
        }
    }
    assert!(!Location::parse(&format!("{KFR}ImagPointsUp: 1")).unwrap().scene.view.flipped);
    assert!(Location::parse(&format!("transform.reflect = true\n{TOML}")).unwrap().scene.view.flipped);
}

#[test]
fn refusals_name_the_cause() {
    for (text, cause) in [
        ("FractalType: 1\nPower: 2", "Burning Ship"),
        ("Power: 9", "Power 9"),
        ("Re: 0\nIm: 0\nSeedR: 0.1", "seed"),
        ("Re: 0\nIm: 0\nUseHybridFormula: 1", "hybrid"),
        ("[[formula]]\nabs_x = true\nabs_y = true", "Burning Ship"),
        ("[[formula]]\nopcodes = \"sqr absx sqr add\"", "sqr absx sqr add"),
        ("[[formula]]\npower = 9", "power 9"),
        ("[[formula]]\npower = 3\n[[formula]]\npower = 2", "hybrid"),
        ("[cardioid]\nversion = 4\njulia_real = 1", "needs both"),
        ("[cardioid]\nversion = 5", "version 5"),
        ("(initstate)\n(juliaseed -1.1 0.05)", "XaoS"),
        ("A {\n  reset=2004 type=mandel center-mag=-0.7/0.1/250\n}", "Fractint"),
        ("A {\nmapping:\n  center=-0.7/0.1 magn=5\nformula:\n  maxiter=9\n}", "Ultra Fractal"),
        ("app=Fractadyne\ncenter_re=-0.7\ncenter_im=0.1\nzoom=5", "Fractadyne"),
        (
            "real = \"0\"\nimag = \"1\"\nphases = \"mandelbrot,burning_ship\"",
            "phases may ask for another formula",
        ),
        ("real = \"0\"\nimag = \"1\"\nfractal_power = 3", "another formula"),
        ("x = 0.1\ny = 0.2\njulia = true", "another formula"),
        ("julia = true\n[location]\nreal = 0\nimag = 0", "another formula"),
        ("[[formula]]\nswap = true", "swap"),
        ("Re: x", "Re:"),
        ("0, 0 Zoom: 0", "zoom"),
        ("0, 0 Zoom: 1e100001", "zoom"),
        ("0, 0 Iterations: 5e9", "4e9"),
        ("0, 0 Iterations: 15.000", "thousands"),
        ("[location]\nreal = \"0\"\nimag 1", "line 3"),
        ("Dear reader: hello", "not a location"),
        ("", "not a location"),
    ] {
        let error = Location::parse(text).map_err(|error| format!("{error:#}")).unwrap_err();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
    let hybrid = |line: &str| {
        Location::parse(&format!("{KFR}UseHybridFormula: 1\nHybridFormula: 0/1|{line};0,0,0,0,0,0,0;0"))
    };
    assert_eq!(hybrid("0,0,0,0,2,1,0").unwrap().scene, expected(true));
    assert!(hybrid("1,1,0,0,2,1,0").is_err() && hybrid("0,0,0,0,3,2,0").is_err());
    Location::parse("real = \"0\"\nimag = \"1\"\nfractal_type = \"Mandelbrot\"\nfractal_power = 2").unwrap();
    assert!(Location::parse("Re: 0\nIm: 0\nZoom: 1\nRatio: 30").unwrap().warnings()[0].contains("stretch"));
}

#[test]
fn a_location_is_found_in_any_text_of_a_png_or_a_jpeg() {
    use png::text_metadata::{ITXtChunk, TEXtChunk, ZTXtChunk};
    let read = |bytes: Vec<u8>| Location::read(std::io::Cursor::new(bytes)).map(|location| location.scene);
    let png = |kind: usize, after_pixels: bool, text: &str| {
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::new(&mut bytes, 1, 1).write_header().unwrap();
        writer.write_text_chunk(&TEXtChunk::new("Software", "version 1, 2")).unwrap();
        for is_text in [!after_pixels, after_pixels] {
            match kind {
                _ if !is_text => writer.write_image_data(&[0]),
                0 => writer.write_text_chunk(&TEXtChunk::new("Comment", text)),
                1 => writer.write_text_chunk(&ZTXtChunk::new("Cardioid", text)),
                _ => writer.write_text_chunk(&ITXtChunk::new("Description", text)),
            }
            .unwrap();
        }
        drop(writer);
        bytes
    };
    for (text, flipped) in [(KFR, true), (TOML, false)] {
        for (kind, after_pixels) in (0..3).flat_map(|kind| [(kind, false), (kind, true)]) {
            assert_eq!(read(png(kind, after_pixels, text)).unwrap(), expected(flipped));
        }
        let comment = |part: &[u8]| [&[0xff, 0xfe, 0, part.len() as u8 + 2], part].concat();
        let comments: Vec<u8> = text.as_bytes().chunks(30).flat_map(comment).collect();
        let jpeg = [&b"\xff\xd8\xff\xe0\x00\x04..."[..8], &comments, b"\xff\xda"].concat();
        assert_eq!(read(jpeg).unwrap(), expected(flipped));
    }
    assert!(read(png(0, true, "A cat")).unwrap_err().to_string().contains("holds no location"));
    assert!(read(png(0, true, "Power: 9")).unwrap_err().to_string().contains("Power 9"));
}

#[test]
fn a_high_limit_rises_without_a_jump() {
    let mut last = crate::fractal::Place::named("seahorse-valley").unwrap().scene;
    last.iteration.limit = Some(1_000_000);
    let flight = crate::fractal::Flight::to(last);
    let limits: Vec<u32> = (0..70).map(|frame| flight.at(f64::from(frame) / 69.0).limit()).collect();
    assert_eq!([limits[0], limits[1], limits[69]], [1000, 1105, 1_000_000]);
    assert!(limits.windows(2).all(|pair| pair[1] < pair[0] + pair[0] / 9));
}

#[test]
fn each_programs_rotation_has_its_own_sense() {
    for (text, degrees) in [
        (format!("transform.rotate = 30\n{TOML}"), 30.0),
        (format!("transform = {{ rotate = 30, reflect = true }}\n{TOML}"), -30.0),
        (format!("transform = {{ rotate = 30, reflect = true }}\n{TOML}[cardioid]\nversion = 2"), 30.0),
        (format!("transform = {{ rotate = 30, reflect = true }}\n{TOML}[cardioid]\nversion = 3"), -30.0),
        (format!("{KFR}RotateAngle: 30"), 30.0),
        (format!("{KFR}RotateAngle: 30\nImagPointsUp: 1"), -30.0),
        (format!("{KFR}Rotate: 0.5"), -0.5_f64.to_degrees()),
        ("real = \"0\"\nimag = \"1\"\nzoom = \"1\"\nrotate = 30".into(), 30.0),
    ] {
        let location = Location::parse(&text).unwrap();
        assert_eq!(location.scene.view.rotation, degrees, "{text}");
        assert!(!location.warnings().concat().contains("not applied"), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_saved_location_reopens(
        re in "-?[01]\\.[0-9]{1,400}", zoom in "[1-9]\\.[0-9]{1,20}e[0-9]{1,4}", iterations in proptest::option::of(1..=4_000_000_000_u32),
        escape_radius in 2.0..1e9, flipped: bool, size in [1..=65_535_u32, 1..=65_535],
        rotation in -720.0..720.0, shares in [0.001..1.0, 0.001..1.0], method in 0_usize..3,
        stops in proptest::option::of(proptest::collection::vec(any::<[u8; 3]>(), 1..300)), cycle in proptest::option::of(0.01..1e9),
    ) {
        let mut saved = scene(&re, "0.5", &zoom, 1, size);
        (saved.iteration.limit, saved.iteration.escape_radius, saved.view.flipped) = (iterations, escape_radius, flipped);
        saved.view.rotation = rotation;
        saved.colouring = Colouring {
            method: Method::CHOICES[method].0, gradient: stops.map(|stops| Gradient { cycle, sine: flipped, ..Gradient::through(stops) }),
            density: shares[0], offset: shares[1], light_angle: rotation / 2.0, light_strength: 2.0 * shares[1], ..saved.colouring
        };
        let mut opened = Scene::home([1, 1]);
        Location::parse(&Location::text(&saved)).unwrap().apply(&mut opened);
        prop_assert_eq!(opened, saved);
    }

    #[test]
    fn a_damaged_file_is_refused_or_valid(kfr: bool, at in 0_usize..100, cut in 0_usize..12, junk in "[-0-9eE.,:=\"\\[\\]\n é]{0,8}") {
        let mut text = String::from(if kfr { KFR } else { TOML });
        let at = at * text.len() / 100;
        text.replace_range(at..text.len().min(at + cut), &junk);
        if let Ok(location) = Location::parse(&text) {
            prop_assert!(location.scene.check().is_ok());
        }
    }
}

#[test]
fn powers_and_julia_sets_open_and_are_kept() {
    let place = "Re: 0.1\nIm: 0.7\nZoom: 5\n";
    let hybrid = "UseHybridFormula: 1\nHybridFormula: 0/1|0,0,0,0,4,1,0;0,0,0,0,0,0,0;0";
    for (text, power) in [
        (format!("{place}Power: 3"), 3),
        (format!("{place}Power: 2\n{hybrid}"), 4),
        (format!("FractalType: 0\nPower: 4\n{hybrid}"), 4),
        (format!("{TOML}[[formula]]\npower = 8"), 8),
        (format!("{TOML}[[formula]]\nopcodes = \"store sqr sqr mul add\"\n[[formula]]\npower = 5"), 5),
    ] {
        let mut scene = Location::parse(&text).unwrap().scene;
        assert_eq!((scene.formula.power, &scene.formula.julia), (power, &None), "{text}");
        scene.formula.julia =
            Some([format!("-0.{}", "123".repeat(200)), "1e-300".into()].map(|part| part.parse().unwrap()));
        assert_eq!(Location::parse(&Location::text(&scene)).unwrap().scene, scene);
    }
}
