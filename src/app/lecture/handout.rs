//! Slides as a PDF, in dark ink on white.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result};
use egui::{Color32, Pos2, Rect};
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, TextRenderingMode, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Ref, Str, TextStr};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};

use super::slide::{
    BLUE, DIM, GOLD, GREEN, GREY, Mark, ORANGE, Picture, SHEET, Slide, Text, VEIL, VIOLET, WHITE,
};

/// Points for each unit of the sheet, which makes a page as wide as A4 is long.
const SCALE: f32 = 842.0 / 1600.0;
const UNICODE: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// The pixels of one of the slides' pictures, and its size.
pub type Pixels = (Picture, Vec<[u8; 4]>, [u32; 2]);

fn name_of(picture: Picture) -> Name<'static> {
    Name(if picture == Picture::Viewer { b"Viewer" } else { b"Example" })
}

/// The colour on white paper that stands for one of the slides' colours, as red, green and blue.
fn ink(colour: Color32, strength: f32) -> [f32; 3] {
    let inks: [(Color32, u32); 9] = [
        (WHITE, 0x10141f),
        (GREY, 0x4a5468),
        (DIM, 0xa4acbc),
        (GOLD, 0xa86400),
        (GREEN, 0x0c7a43),
        (BLUE, 0x1560b0),
        (ORANGE, 0xc2460e),
        (VIOLET, 0x7a35c0),
        (VEIL, 0xffffff),
    ];
    let rgb = inks.iter().find(|(shown, _)| *shown == colour).map_or(0, |(_, ink)| *ink);
    [16, 8, 0].map(|shift| 1.0 - strength * (1.0 - f32::from((rgb >> shift) as u8) / 255.0))
}

/// A typeface, and the glyphs of it that are used.
struct Face<'a> {
    name: Name<'static>,
    file: &'a [u8],
    font: skrifa::FontRef<'a>,
    used: BTreeMap<u16, char>,
}

/// Runs `work` with a painter that has the window's fonts, and no window.
pub fn with_painter<T>(work: impl FnOnce(&egui::Painter) -> T) -> T {
    let context = egui::Context::default();
    context.set_fonts(crate::viewer::fonts());
    let mut output = context.run_ui(egui::RawInput::default(), |_| {});
    output.textures_delta.clear();
    work(&context.layer_painter(egui::LayerId::background()))
}

/// `pictures` has each one that the slides show.
pub fn write(slides: &[Slide], pictures: &[Pixels]) -> Result<Vec<u8>> {
    let definitions = crate::viewer::fonts();
    let face = |name: &'static str| -> Result<Face> {
        let file: &[u8] = (*definitions.font_data.get(name).context("a font is missing")?.font).as_ref();
        Ok(Face {
            name: Name(name.as_bytes()),
            file,
            font: skrifa::FontRef::new(file)?,
            used: BTreeMap::new(),
        })
    };
    let mut faces = [face("Ubuntu-Light")?, face("Hack")?];
    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let [catalog, tree, prose, code, info] = [(); 5].map(|()| next.bump());
    let images: Vec<(Name, Ref)> =
        pictures.iter().map(|(picture, ..)| (name_of(*picture), next.bump())).collect();
    let mut pages = Vec::new();
    with_painter(|painter| {
        for slide in slides {
            let (page, content) = (next.bump(), next.bump());
            pages.push(page);
            let mut writer = pdf.page(page);
            writer.parent(tree).contents(content).media_box(pdf_writer::Rect::new(
                0.0,
                0.0,
                SHEET.x * SCALE,
                SHEET.y * SCALE,
            ));
            let mut resources = writer.resources();
            resources.fonts().pair(faces[0].name, prose).pair(faces[1].name, code);
            resources.x_objects().pairs(images.iter().copied());
            resources.finish();
            writer.finish();
            pdf.stream(content, &deflate(&draw(slide, painter, &mut faces))?).filter(Filter::FlateDecode);
        }
        anyhow::Ok(())
    })?;
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).count(pages.len() as i32).kids(pages);
    pdf.document_info(info).title(TextStr("Sharing a texture with OpenCL")).creator(TextStr("Cardioid"));
    for ((_, pixels, [width, height]), (_, image)) in pictures.iter().zip(images) {
        let rgb = deflate(&pixels.iter().flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<u8>>())?;
        let mut writer = pdf.image_xobject(image, &rgb);
        writer.width(*width as i32).height(*height as i32).bits_per_component(8).filter(Filter::FlateDecode);
        writer.color_space().device_rgb();
    }
    for (face, id) in faces.iter().zip([prose, code]) {
        embed(&mut pdf, face, id, &mut next)?;
    }
    Ok(pdf.finish())
}

fn deflate(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn draw(slide: &Slide, painter: &egui::Painter, faces: &mut [Face; 2]) -> Vec<u8> {
    let mut content = Content::new();
    content.transform([SCALE, 0.0, 0.0, -SCALE, 0.0, SHEET.y * SCALE]);
    let picture = |content: &mut Content, area: Rect, picture: Picture| {
        content
            .save_state()
            .transform([area.width(), 0.0, 0.0, -area.height(), area.left(), area.bottom()])
            .x_object(name_of(picture))
            .restore_state();
    };
    let paint = |content: &mut Content, colour: Color32, strength: f32| {
        let [red, green, blue] = ink(colour, strength);
        content.set_fill_rgb(red, green, blue).set_stroke_rgb(red, green, blue);
    };
    if !slide.veiled {
        picture(&mut content, Rect::from_min_size(Pos2::ZERO, SHEET), Picture::Viewer);
    }
    for mark in &slide.marks {
        match mark {
            Mark::Fill { area, colour, strength } => {
                paint(&mut content, *colour, *strength);
                content.rect(area.left(), area.top(), area.width(), area.height()).fill_nonzero();
            }
            Mark::Outline { area, colour, width } => {
                paint(&mut content, *colour, 1.0);
                let area = area.shrink(width / 2.0);
                content
                    .set_line_width(*width)
                    .rect(area.left(), area.top(), area.width(), area.height())
                    .stroke();
            }
            Mark::Shape(points, colour) => {
                paint(&mut content, *colour, 1.0);
                for (index, point) in points.iter().enumerate() {
                    if index == 0 {
                        content.move_to(point.x, point.y)
                    } else {
                        content.line_to(point.x, point.y)
                    };
                }
                content.fill_nonzero();
            }
            Mark::Text(text) => {
                paint(&mut content, text.colour, 1.0);
                set_text(&mut content, text, painter, faces);
            }
        }
    }
    if let Some((screen, shown)) = slide.screen {
        picture(&mut content, screen, shown);
    }
    content.finish().to_vec()
}

/// Puts each letter where the window's layout has it.
fn set_text(content: &mut Content, text: &Text, painter: &egui::Painter, faces: &mut [Face; 2]) {
    let (at, galley) = text.lay_out(painter, 1.0);
    let size = galley.job.sections.first().map_or(text.font.size, |section| section.format.font_id.size);
    let is_prose = text.font.family == egui::FontFamily::Proportional;
    let mode = if is_prose { TextRenderingMode::FillStroke } else { TextRenderingMode::Fill };
    content.set_line_width(size / 50.0).begin_text().set_text_rendering_mode(mode);
    // `faces` has the prose font and then the code font, which also has the letters that the first lacks.
    let in_prose = faces[0].font.charmap();
    let face_of = |character: char| usize::from(!is_prose || in_prose.map(character).is_none());
    for row in &galley.rows {
        for run in row.glyphs.chunk_by(|a, b| face_of(a.chr) == face_of(b.chr)) {
            let face = &mut faces[face_of(run[0].chr)];
            let start = at + row.pos.to_vec2() + run[0].pos.to_vec2();
            content.set_font(face.name, size).set_text_matrix([1.0, 0.0, 0.0, -1.0, start.x, start.y]);
            let advances = face.font.glyph_metrics(Size::new(1000.0), LocationRef::default());
            let mut shown = content.show_positioned();
            let mut items = shown.items();
            let id_of = |character: char| face.font.charmap().map(character).unwrap_or_default();
            // The layout gives a ligature's whole width to its first letter. Here its letters share that.
            for letters in run.chunk_by(|_, next| next.advance_width == 0.0) {
                let natural: f32 =
                    letters.iter().filter_map(|letter| advances.advance_width(id_of(letter.chr))).sum();
                let kerning = (natural - 1000.0 * letters[0].advance_width / size) / letters.len() as f32;
                for letter in letters {
                    let id = id_of(letter.chr).to_u32() as u16;
                    face.used.insert(id, letter.chr);
                    items.show(Str(&id.to_be_bytes())).adjust(kerning.round());
                }
            }
        }
    }
    content.end_text();
}

/// Puts a font's file into the PDF, with the width and the character of each glyph that was used.
fn embed(pdf: &mut Pdf, face: &Face, id: Ref, next: &mut Ref) -> Result<()> {
    let [glyphs, descriptor, file, unicode] = [(); 4].map(|()| next.bump());
    let (size, place) = (Size::new(1000.0), LocationRef::default());
    pdf.type0_font(id)
        .base_font(face.name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(glyphs)
        .to_unicode(unicode);

    let mut font = pdf.cid_font(glyphs);
    font.subtype(CidFontType::Type2).base_font(face.name).system_info(UNICODE).font_descriptor(descriptor);
    font.cid_to_gid_map_predefined(Name(b"Identity"));
    let (mut widths, advances) = (font.widths(), face.font.glyph_metrics(size, place));
    let mut characters = UnicodeCmap::new(Name(b"Custom"), UNICODE);
    for (&glyph, &character) in &face.used {
        widths.consecutive(glyph, [advances.advance_width(glyph.into()).unwrap_or(0.0)]);
        characters.pair(glyph, character);
    }
    widths.finish();
    font.finish();
    pdf.cmap(unicode, &characters.finish());

    let metrics = face.font.metrics(size, place);
    let bounds = metrics.bounds.unwrap_or_default();
    pdf.font_descriptor(descriptor)
        .name(face.name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(pdf_writer::Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max))
        .italic_angle(0.0)
        .ascent(metrics.ascent)
        .descent(metrics.descent)
        .cap_height(metrics.cap_height.unwrap_or(metrics.ascent))
        .stem_v(80.0)
        .font_file2(file);
    pdf.stream(file, &deflate(face.file)?)
        .filter(Filter::FlateDecode)
        .pair(Name(b"Length1"), face.file.len() as i32);
    Ok(())
}
