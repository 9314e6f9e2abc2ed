//! What tutorials call the numbers that they pass, and the value that each of them gets.

use super::binding::{Binding, Purpose, Role};
use super::names::{is_among, is_channels, normalise};
use super::{Given, KernelFlags, Source, Text};

const SCALARS: &[(Source, &str)] = &[
    (Source::Size(0), "width w hres xres resx sizex xsize nx cols columns numcols ncols dimx xdim"),
    (Source::Size(1), "height h vres yres resy sizey ysize ny rows numrows nrows dimy ydim"),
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
    (Source::Frame, "frame iframe frameindex framecount framenumber generation"),
    (Source::Mouse(0), "mousex mx"),
    (Source::Mouse(1), "mousey my"),
    (Source::MousePoint(0), "mousere mousereal"),
    (Source::MousePoint(1), "mouseim mouseimag mouseimaginary"),
    (Source::Buttons(7), "buttons button mousebuttons mousebutton"),
    (Source::Buttons(1), "mousedown mouseleft leftbutton mousepressed pressed clicked"),
    (Source::Buttons(2), "mouseright rightbutton"),
];

const VECTORS: &[([Source; 4], &str)] = &[
    ([Source::Size(0), Source::Size(1), ONE, ONE], "size resolution iresolution res dim dims dimensions"),
    (
        [Source::PerPixel(0), Source::PerPixel(1), ONE, ONE],
        "invsize invimagesize invresolution texel texelsize",
    ),
    ([Source::Centre(0), Source::Centre(1), ZERO, ZERO], "center centre"),
    ([Source::Mouse(0), Source::Mouse(1), Source::Buttons(1), Source::Buttons(2)], "mouse imouse"),
    ([JULIA[0], JULIA[1], ZERO, ZERO], "c julia juliac constant mu"),
];

const ZERO: Source = Source::Slider(0.0);
const ONE: Source = Source::Slider(1.0);
/// A constant whose Julia set is full of spirals.
const JULIA: [Source; 2] = [Source::Slider(-0.8), Source::Slider(0.156)];

/// Sliders that do not start at 1.
const SLIDERS: &[(Source, &str)] = &[
    (JULIA[0], "cr cre creal jx jr jre juliax juliare juliareal constre constreal constantre realc real re"),
    (
        JULIA[1],
        "ci cim cimag cimaginary jy ji jim juliay juliaim juliaimag constim constimag constantim imagc imag im",
    ),
    (Source::Slider(2.0), "radius power exponent sigma"),
    // The Gray-Scott model grows a maze at these rates.
    (Source::Slider(0.0545), "feed feedrate"),
    (Source::Slider(0.062), "kill killrate"),
    // Diffusion on a grid is stable only up to a quarter.
    (Source::Slider(0.2), "alpha kappa diffusion diffusivity conductivity"),
    (
        Source::Slider(4.0),
        "bound maxnorm maxmagnitude maxmodulus maxabs maxradius maxdist maxdistance cutoff infinity",
    ),
];
/// Parts of the names of escape bounds.
const BOUNDS: [&str; 6] = ["escape", "bailout", "magic", "thresh", "diverg", "horizon"];
/// Names that mean the picture's extent, where the kernel has no other name for that.
const EXTENTS: &str = "n size dim side length count total numelements numpixels npixels";

fn find<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|(_, names)| is_among(names, name)).map(|(source, _)| *source)
}

/// Gives every number among `bindings` its sources. `channels` are those of the output.
pub(super) fn assign(
    bindings: &mut [Binding],
    kernel: &str,
    text: &Text,
    flags: &KernelFlags,
    channels: usize,
) {
    let has = |test: &dyn Fn(Source) -> bool| {
        let known =
            |name: &str| [find(SCALARS, name), find(SLIDERS, name), find(VECTORS, name).map(|all| all[0])];
        bindings.iter().any(|binding| known(&binding.name).into_iter().flatten().any(test))
    };
    let has_inputs = bindings
        .iter()
        .filter_map(Binding::memory)
        .any(|memory| memory.purpose != Purpose::Output && !memory.is_table);
    // In a filter or a simulation, `dx` and `scale` have nothing to do with the view.
    let ignores_view = has_inputs && !has(&|source| matches!(source, Source::Centre(_) | Source::Least(_)));
    let lacks_constant = normalise(kernel).contains("julia")
        && !has(&|source| source == JULIA[0] || source == Source::MousePoint(0));
    let lacks_size = !bindings.iter().any(|binding| find(SCALARS, &binding.name) == Some(Source::Size(0)));
    let flat = text.asks_only_for_dimension_zero();

    for binding in bindings {
        let (Role::Numbers(element), name) = (&binding.role, binding.name.as_str()) else { continue };
        let whole = element.scalar.is_whole();
        let scalar = match find(SCALARS, name) {
            Some(Source::Centre(axis)) if lacks_constant && is_among("cx cy", name) => JULIA[axis],
            Some(Source::Step) if whole && is_among("step", name) => Source::Frame,
            Some(source) if !(ignores_view && source.follows_view()) => source,
            _ if is_channels(name) => Source::Slider(channels as f64),
            _ if whole && is_among("pitch stride", name) => Source::Size(0),
            _ if whole
                && is_among(EXTENTS, name)
                && flat
                && text.compares(name)
                && !text.divides_by(name) =>
            {
                Source::Pixels
            }
            _ if whole && is_among(EXTENTS, name) && lacks_size && text.multiplies_by(name) => Source::Side,
            _ if BOUNDS.iter().any(|part| normalise(name).contains(part)) => match (ignores_view, whole) {
                (false, _) => Source::Slider(4.0),
                (true, whole) => Source::Slider(if whole { 128.0 } else { 0.5 }),
            },
            _ => find(SLIDERS, name)
                .filter(|&slider| !whole || matches!(slider, Source::Slider(value) if value >= 1.0))
                .unwrap_or(ONE),
        };
        binding.sources = match (flags.given_for(name).last(), element.lanes) {
            (Some(Given::Numbers(numbers)), _) => numbers.iter().copied().map(Source::Slider).collect(),
            (_, 1) => vec![scalar],
            (_, lanes) => find(VECTORS, name).unwrap_or([ZERO; 4])[..lanes].to_vec(),
        };
    }
}
