//! What tutorials call their arguments.

use super::Source;

/// Lower case, without underscores.
pub(super) fn normalise(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

const SCALARS: &[(Source, &str)] = &[
    (
        Source::Size(0),
        "width w hres xres resx sizex xsize nx cols columns imagewidth imgwidth screenwidth windowwidth",
    ),
    (
        Source::Size(1),
        "height h vres yres resy sizey ysize ny rows imageheight imgheight screenheight windowheight",
    ),
    (
        Source::Limit,
        "iter iters iterations maxiter maxiters maxiteration maxiterations itermax maxit niter numiterations iterlimit iterationlimit limit nmax maxn maxcount",
    ),
    (Source::Centre(0), "cx centerx centrex xcenter xcentre centerre centrere centerreal centrereal xc"),
    (
        Source::Centre(1),
        "cy centery centrey ycenter ycentre centerim centreim centerimag centreimag centerimaginary yc",
    ),
    (Source::Least(0), "x0 xmin minx remin minre realmin minreal left startx xstart"),
    (
        Source::Least(1),
        "y0 ymin miny immin minim imagmin minimag imaginarymin minimaginary bottom starty ystart",
    ),
    (Source::Greatest(0), "x1 xmax maxx remax maxre realmax maxreal right"),
    (Source::Greatest(1), "y1 ymax maxy immax maxim imagmax maximag imaginarymax maximaginary top"),
    (
        Source::Step,
        "scale step stepsize pixelsize pixelstep delta dx dy stepx stepy xstep ystep scalex scaley deltax deltay deltare deltaim deltareal deltaimag deltaimaginary",
    ),
    (Source::Zoom, "zoom"),
    (Source::EscapeRadius, "escaperadius"),
    (Source::Time, "time t itime seconds elapsed"),
    (Source::Frame, "frame iframe frameindex framecount framenumber"),
    (Source::Mouse(0), "mousex mx"),
    (Source::Mouse(1), "mousey my"),
    (Source::MousePoint(0), "mousere mousereal"),
    (Source::MousePoint(1), "mouseim mouseimag mouseimaginary"),
];

const PAIRS: &[([Source; 2], &str)] = &[
    ([Source::Size(0), Source::Size(1)], "size resolution iresolution res dims dimensions"),
    ([Source::Centre(0), Source::Centre(1)], "center centre"),
    ([Source::Mouse(0), Source::Mouse(1)], "mouse imouse"),
];

fn find<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    let name = normalise(name);
    table.iter().find(|(_, names)| names.split(' ').any(|known| known == name)).map(|(source, _)| *source)
}

/// What a scalar of this name is given.
pub(super) fn scalar(name: &str) -> Option<Source> {
    find(SCALARS, name)
}

/// What a two-component vector of this name is given.
pub(super) fn pair(name: &str) -> Option<[Source; 2]> {
    find(PAIRS, name)
}

/// Where the slider for an unknown scalar starts.
pub(super) fn first_value(name: &str) -> f64 {
    find(&[(4.0, "bailout threshold escape"), (2.0, "radius power exponent")], name).unwrap_or(1.0)
}
