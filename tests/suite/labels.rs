//! Finding the viewer's cards and texts on the screen, from what it logs.

use crate::support::*;

/// Left, top, right and bottom, in pixels.
pub type Rect = [f32; 4];

#[derive(Debug)]
pub struct Item {
    pub is_card: bool,
    pub text: String,
    pub rect: Rect,
    /// The part of the window that a text is cut to.
    pub clip: Rect,
}

impl Window<'_> {
    /// What the last frame has laid out.
    pub fn layout(&self) -> Vec<Item> {
        let log = self.log();
        let (frame, scale) = log.rsplit_once("end of the frame, at a scale of ").unwrap();
        let scale: f32 = scale.lines().next().unwrap().parse().unwrap();
        let item = |line: &str| {
            let (kind, rest) = line.split_once("] ")?.1.split_once(' ')?;
            let (text, rects) = rest.rsplit_once(": [[")?;
            let numbers: Vec<f32> =
                rects.split(['[', ']', ' ']).filter_map(|word| word.parse().ok()).collect();
            let rects: Vec<Rect> = numbers.as_chunks().0.iter().map(|rect| rect.map(|n| n * scale)).collect();
            Some(Item {
                is_card: kind == "card",
                text: text.into(),
                rect: *rects.first()?,
                clip: *rects.last()?,
            })
        };
        frame.rsplit_once("a pass begins").unwrap().1.lines().filter_map(item).collect()
    }

    pub fn has(&self, text: &str) -> bool {
        self.layout().iter().any(|item| item.text.starts_with(text))
    }

    /// The middle of the first card or label that is `text`, or else begins with it.
    pub fn find(&self, text: &str) -> [f32; 2] {
        let mut items = self.layout();
        items.retain(|item| item.text.starts_with(text));
        let item = items
            .iter()
            .min_by_key(|item| item.text != text)
            .unwrap_or_else(|| panic!("no {text}: {:?}", self.layout()));
        [(item.rect[0] + item.rect[2]) / 2.0, (item.rect[1] + item.rect[3]) / 2.0]
    }

    pub fn point_at(&self, [x, y]: [f32; 2]) -> &Self {
        self.send(&format!("mousemove --window W {x:.0} {y:.0}")).rests()
    }

    pub fn click_at(&self, position: [f32; 2]) -> &Self {
        self.point_at(position).send("click 1").rests()
    }

    pub fn click(&self, labels: &[&str]) -> &Self {
        for label in labels {
            self.click_at(self.find(label));
        }
        self
    }

    /// Clicks `by` pixels from the middle of a label.
    pub fn click_beside(&self, label: &str, by: [f32; 2]) -> &Self {
        let [x, y] = self.find(label);
        self.click_at([x + by[0], y + by[1]])
    }
}
