//! A rectangle of tiles on one level.

/// A tile's column and row on its level.
pub type Key = [i32; 2];

/// An item for each tile of a rectangle.
pub struct Window<T> {
    /// The first tile.
    pub corner: Key,
    /// The columns and the rows.
    pub size: [i32; 2],
    /// Row by row.
    pub items: Vec<T>,
}

impl<T: Clone> Window<T> {
    /// From the tile `first` to the tile `last`.
    pub fn new([first, last]: [Key; 2], item: T) -> Self {
        let size = [0, 1].map(|axis| (last[axis] - first[axis] + 1).max(0));
        Self { corner: first, size, items: vec![item; size[0] as usize * size[1] as usize] }
    }

    #[inline]
    fn index_of(&self, key: Key) -> Option<usize> {
        let [x, y] = [key[0] - self.corner[0], key[1] - self.corner[1]];
        let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        is_inside.then(|| (y * self.size[0] + x) as usize)
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        self.items.get(self.index_of(key)?)
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        let index = self.index_of(key)?;
        self.items.get_mut(index)
    }

    /// The items of one row, from the tile `key` to the row's end.
    pub fn row_from(&mut self, key: Key) -> &mut [T] {
        let Some(first) = self.index_of(key) else { return &mut [] };
        &mut self.items[first..][..(self.corner[0] + self.size[0] - key[0]) as usize]
    }

    /// The first tile and the last.
    pub fn bounds(&self) -> [Key; 2] {
        [self.corner, [0, 1].map(|axis| self.corner[axis] + self.size[axis] - 1)]
    }

    /// The keys of all tiles, in the order of `items`.
    pub fn keys(&self) -> impl Iterator<Item = Key> + use<T> {
        let Self { corner, size, .. } = *self;
        (0..size[1]).flat_map(move |y| (0..size[0]).map(move |x| [corner[0] + x, corner[1] + y]))
    }
}
