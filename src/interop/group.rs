//! Several shared objects in one acquire.

use super::shared::Ownership;
use super::{Shared, Sharing};
use crate::Error;
use crate::cl::sealed::Token;
use sealed::{Members, Shape};

/// Shared objects to acquire together: a `&mut` [`Shared`], or a pair, a triple or an array of
/// groups. See [`Sharing::with_acquired`].
pub trait Group: Members {}

impl<T: Members> Group for T {}

mod sealed {
    use super::{Ownership, Token};

    pub trait Shape {
        /// What the group's kernels are given. For a texture and a buffer, it is `(&cl::Image, &cl::Buffer)`.
        type Faces<'a>;
    }

    pub trait Members: Shape {
        fn faces(&self, token: &Token) -> Self::Faces<'_>;
        fn members(&self) -> Vec<&Ownership>;
    }
}

impl<G, C: 'static> Shape for &mut Shared<G, C> {
    type Faces<'a> = &'a C;
}

impl<G, C: 'static> Members for &mut Shared<G, C> {
    fn faces(&self, _: &Token) -> &C {
        &self.cl
    }

    fn members(&self) -> Vec<&Ownership> {
        vec![&self.ownership]
    }
}

impl<T: Shape, const N: usize> Shape for [T; N] {
    type Faces<'a> = [T::Faces<'a>; N];
}

impl<T: Members, const N: usize> Members for [T; N] {
    fn faces(&self, token: &Token) -> Self::Faces<'_> {
        self.each_ref().map(|member| member.faces(token))
    }

    fn members(&self) -> Vec<&Ownership> {
        self.iter().flat_map(Members::members).collect()
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),+)),+) => {$(
        impl<$($member: Shape),+> Shape for ($($member,)+) {
            type Faces<'a> = ($($member::Faces<'a>,)+);
        }

        impl<$($member: Members),+> Members for ($($member,)+) {
            fn faces(&self, token: &Token) -> Self::Faces<'_> {
                ($(self.$index.faces(token),)+)
            }

            fn members(&self) -> Vec<&Ownership> {
                [$(self.$index.members()),+].concat()
            }
        }
    )+};
}
tuples!((A 0, B 1), (A 0, B 1, C 2));

impl Sharing {
    /// Acquires every object of `group` in one call, runs `work` on their OpenCL objects, and releases
    /// them in one call. An acquire has a fixed cost, whatever it holds.
    ///
    /// ```no_run
    /// # use cardioid::{cl, interop::{Sharing, SharedBuffer, SharedTexture}};
    /// # fn frame(sharing: &Sharing, step: &cl::Kernel, mut picture: SharedTexture, mut points: SharedBuffer) -> cardioid::Result<()> {
    /// sharing.with_acquired((&mut picture, &mut points), |(image, buffer)| {
    ///     sharing.queue().launch(step, &[image, buffer], image.size(), None)
    /// })?;
    /// # Ok(()) }
    /// ```
    pub fn with_acquired<G: Group, T, E: From<Error>>(
        &self,
        group: G,
        work: impl FnOnce(G::Faces<'_>) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let members = group.members();
        Ownership::acquire(self, &members)?;
        let result = work(group.faces(&Token(())));
        let released = Ownership::release(self, &members);
        let value = result?;
        released?;
        Ok(value)
    }
}
