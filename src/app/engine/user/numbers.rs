//! What tutorials call the numbers that they pass, and the value that each of them gets.

use super::binding::{Binding, Role};
use super::memory::{Memory, Purpose};
use super::names::{is_among, is_channels, is_length_of, normalise};
use super::step::Step;
use super::{Given, KernelFlags, Source};

const SCALARS: &[(Source, &str)] = &[
    (
        Source::Size(0),
        "width w hres xres resx sizex xsize nx cols columns numcols ncols dimx xdim dim0 size0",
    ),
    (Source::Size(1), "height h vres yres resy sizey ysize ny rows numrows nrows dimy ydim dim1 size1"),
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
    (
        Source::Slider(100.0),
        "maxsteps maxstep steps nsteps numsteps stepcount marchsteps maxmarchsteps maxraysteps",
    ),
    (Source::Slider(16.0), "samples nsamples numsamples maxsamples samplecount spp"),
    (Source::Slider(4.0), "bounces maxbounces numbounces maxdepth octaves numoctaves"),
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
/// Names that may mean how many work items there are, or how many in a row.
const EXTENTS: &str = "n size dim side length count total numelements numpixels npixels";
/// Further names for the number of work items, which count only with `--items`.
const ITEMS: &str = "items nitems numitems particles nparticles numparticles particlecount bodies nbodies numbodies bodycount npoints numpoints";

fn find<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|(_, names)| is_among(names, name)).map(|(source, _)| *source)
}

/// What a name's meaning depends on, apart from the name.
struct Setting<'a> {
    /// In a filter or a simulation, `dx` and `scale` have nothing to do with the view.
    ignores_view: bool,
    /// Whether it is a Julia set with no better name for its constant than `cx` and `cy`.
    lacks_constant: bool,
    flags: &'a KernelFlags,
    extent: Option<Source>,
    memories: &'a [Memory],
}

/// Gives every number of `step` its sources. A number that is called `n` or the like gets `extent`, or
/// a slider if that is `None`.
pub(super) fn assign(step: &mut Step, flags: &KernelFlags, extent: Option<Source>) {
    let has = |test: &dyn Fn(Source) -> bool| {
        let known =
            |name: &str| [find(SCALARS, name), find(SLIDERS, name), find(VECTORS, name).map(|all| all[0])];
        step.bindings().any(|binding| known(&binding.name).into_iter().flatten().any(test))
    };
    let has_inputs = step.memories.iter().any(|memory| memory.purpose != Purpose::Output && !memory.is_table);
    let setting = Setting {
        ignores_view: (has_inputs || flags.items.is_some())
            && !has(&|source| matches!(source, Source::Centre(_) | Source::Least(_))),
        lacks_constant: normalise(&step.name()).contains("julia")
            && !has(&|source| source == JULIA[0] || source == Source::MousePoint(0)),
        flags,
        extent,
        memories: &step.memories,
    };
    let sources: Vec<Vec<Source>> = step.bindings().map(|binding| setting.sources(binding)).collect();
    for (binding, sources) in step.bindings_mut().zip(sources) {
        binding.sources = sources;
    }
}

impl Setting<'_> {
    fn sources(&self, binding: &Binding) -> Vec<Source> {
        let Role::Numbers(element) = binding.role else { return Vec::new() };
        let name = binding.name.as_str();
        match (self.flags.given_for(name).last(), element.lanes) {
            (Some(Given::Numbers(numbers)), _) => numbers.iter().copied().map(Source::Slider).collect(),
            (_, 1) => vec![self.scalar(name, element.scalar.is_whole())],
            (_, lanes) => find(VECTORS, name).unwrap_or([ZERO; 4])[..lanes].to_vec(),
        }
    }

    fn scalar(&self, name: &str, whole: bool) -> Source {
        let has_items = self.flags.items.is_some();
        let is_extent = whole && (is_among(EXTENTS, name) || (has_items && is_among(ITEMS, name)));
        let is_bound = BOUNDS.iter().any(|part| normalise(name).contains(part));
        match find(SCALARS, name) {
            Some(Source::Centre(axis)) if self.lacks_constant && is_among("cx cy", name) => JULIA[axis],
            Some(Source::Step) if whole && is_among("step", name) => Source::Frame,
            Some(source) if !(self.ignores_view && source.follows_view()) => source,
            _ if let Some(length) = self.length_called(name) => Source::Length(length),
            _ if is_channels(name) => {
                let said = self.memories.iter().filter_map(|memory| self.flags.channels_of(&memory.name));
                Source::Slider(said.max().unwrap_or(4) as f64)
            }
            _ if whole && is_among("pitch stride", name) => Source::Size(0),
            _ if is_extent && let Some(extent) = self.extent => extent,
            // A step of 1 would throw particles out of the view.
            _ if has_items && !whole && is_among("dt deltat deltatime timestep", name) => {
                Source::Slider(0.01)
            }
            _ if is_bound && !self.ignores_view => Source::Slider(4.0),
            _ if is_bound => Source::Slider(if whole { 128.0 } else { 0.5 }),
            _ => find(SLIDERS, name)
                .filter(|&slider| !whole || matches!(slider, Source::Slider(value) if value >= 1.0))
                .unwrap_or(ONE),
        }
    }

    /// For a `name` such as `maskSize`: the length of `mask`, if that holds a table or items.
    fn length_called(&self, name: &str) -> Option<u32> {
        let memory = self.memories.iter().find(|memory| is_length_of(name, &memory.name))?;
        let table = memory.data().filter(|_| memory.is_table);
        memory.items.or(table.map(|data| (data.count() / memory.layout.channels) as u32))
    }
}
