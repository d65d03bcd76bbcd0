//! Macros that define the components in the calling module, with that library's attributes:
//! `components!([#[derive(Component)]]);`.

// Each library uses only some of these, and a build may leave libraries out.
#![allow(unused_macros, unused_imports)]

/// One component, with the attributes in brackets.
macro_rules! component {
    ([$($attr:tt)*] $($item:tt)*) => {
        #[allow(dead_code)]
        #[derive(Clone, Copy, Default, PartialEq)]
        $($attr)*
        pub struct $($item)*
    };
}

/// The common components and bundles. `bits` is a component's term in a checksum.
macro_rules! components {
    ($attrs:tt) => {
        $crate::workload::components::component!($attrs Position { pub x: f32, pub y: f32, pub z: f32 });
        $crate::workload::components::component!($attrs Velocity { pub x: f32, pub y: f32, pub z: f32 });
        $crate::workload::components::component!($attrs Rotation { pub x: f32, pub y: f32, pub z: f32 });
        $crate::workload::components::component!($attrs Matrix(pub [f32; 16]););
        $crate::workload::components::component!($attrs Health { pub hp: i32 });
        $crate::workload::components::component!($attrs Mana { pub mp: i32 });
        $crate::workload::components::component!($attrs Data(pub f32););

        #[allow(dead_code)]
        impl Position {
            #[inline(always)]
            pub fn advance(&mut self, v: &Velocity, dt: f32) {
                self.x += v.x * dt;
                self.y += v.y * dt;
                self.z += v.z * dt;
            }

            #[inline(always)]
            pub fn bits(&self) -> u64 {
                u64::from(self.x.to_bits() ^ self.y.to_bits().wrapping_add(self.z.to_bits()))
            }
        }

        #[allow(dead_code)]
        impl Data {
            #[inline(always)]
            pub fn bits(&self) -> u64 {
                self.0.to_bits().into()
            }
        }

        /// The hand-tuned loop. Four entities are three whole SSE vectors; left to itself, LLVM
        /// vectorizes the per-entity loop with stride-3 shuffles, which is far slower.
        #[allow(dead_code)]
        #[inline(always)]
        pub fn advance_by_four(positions: &mut [Position], velocities: &[Velocity], dt: f32) {
            let (p_blocks, p_rest) = positions.as_chunks_mut::<4>();
            let (v_blocks, v_rest) = velocities.as_chunks::<4>();
            for (p, v) in p_blocks.iter_mut().zip(v_blocks) {
                let (mut block, v) = (*p, *v);
                (0..4).for_each(|i| block[i].advance(&v[i], dt));
                *p = block;
            }
            p_rest.iter_mut().zip(v_rest).for_each(|(p, v)| p.advance(v, dt));
        }

        #[allow(dead_code)]
        #[inline(always)]
        pub fn mover(i: usize) -> (Position, Velocity) {
            let x = i as i32 as f32;
            (Position { x, y: 1.0, z: 2.0 }, Velocity { x: 1.0, y: x, z: 3.0 })
        }

        #[allow(dead_code)]
        #[inline(always)]
        pub fn body(i: usize) -> (Matrix, Position, Rotation, Velocity) {
            let (p, v) = mover(i);
            (Matrix([1.0; 16]), p, Rotation { x: 1.0, y: 0.0, z: 0.0 }, v)
        }

        #[allow(dead_code)]
        pub fn actor(_: usize) -> (Position, Velocity, Health, Mana) {
            Default::default()
        }

        #[allow(dead_code)]
        #[inline(always)]
        pub fn particle(serial: usize) -> (Position, Velocity, Health) {
            let (p, v) = mover(serial % $crate::workload::particles::COUNT);
            (p, v, Health { hp: $crate::workload::particles::life(serial) })
        }

        #[allow(dead_code)]
        pub fn particle_bits(p: &Position, h: &Health) -> u64 {
            p.bits() * h.hp as u64
        }

        #[allow(dead_code)]
        pub fn unit(i: usize) -> (Position, Velocity, Rotation, Health) {
            let (p, v) = mover(i);
            (p, v, Rotation { x: 1.0, y: 0.0, z: p.x }, Health { hp: i as i32 })
        }

        /// Reads all four components of a unit.
        #[allow(dead_code)]
        #[inline(always)]
        pub fn unit_bits((p, v, r, h): (&Position, &Velocity, &Rotation, &Health)) -> u64 {
            p.bits() + u64::from(v.y.to_bits()) + u64::from(r.z.to_bits()) + h.hp as u64
        }

        impl $crate::workload::delta::Value for Position {
            #[inline(always)]
            fn new(v: i32) -> Self { Self { x: v as f32, y: 1.0, z: 2.0 } }
            #[inline(always)]
            fn value(&self) -> i64 { self.x as i64 }
        }

        impl $crate::workload::delta::Value for Health {
            #[inline(always)]
            fn new(hp: i32) -> Self { Self { hp } }
            #[inline(always)]
            fn value(&self) -> i64 { self.hp.into() }
        }

        impl $crate::workload::delta::Value for Mana {
            #[inline(always)]
            fn new(mp: i32) -> Self { Self { mp } }
            #[inline(always)]
            fn value(&self) -> i64 { self.mp.into() }
        }
    };
}

/// Calls `$then!` with the names of the 26 markers.
macro_rules! with_markers {
    ($then:ident) => {
        $then! { Ma Mb Mc Md Me Mf Mg Mh Mi Mj Mk Ml Mm Mn Mo Mp Mq Mr Ms Mt Mu Mv Mw Mx My Mz }
    };
}

/// Calls `$then!` with the first eight markers, each followed by its number.
macro_rules! with_eight_markers {
    ($then:ident) => {
        $then! { Ma 0 Mb 1 Mc 2 Md 3 Me 4 Mf 5 Mg 6 Mh 7 }
    };
}

/// Calls `$then!` with the numbers of the 196 `Filler` types.
macro_rules! with_fillers {
    ($then:ident) => {
        $then! {
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
            25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49
            50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74
            75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99
            100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115 116 117 118 119 120 121 122 123 124
            125 126 127 128 129 130 131 132 133 134 135 136 137 138 139 140 141 142 143 144 145 146 147 148 149
            150 151 152 153 154 155 156 157 158 159 160 161 162 163 164 165 166 167 168 169 170 171 172 173 174
            175 176 177 178 179 180 181 182 183 184 185 186 187 188 189 190 191 192 193 194 195
        }
    };
}

/// The markers `Ma` to `Mz`, and `Filler<N>`. Each holds one `f32`.
macro_rules! markers {
    ($attrs:tt) => {
        $crate::workload::components::component!($attrs Filler<const N: usize>(pub f32););
        $crate::workload::components::markers!($attrs Ma Mb Mc Md Me Mf Mg Mh Mi Mj Mk Ml Mm);
        $crate::workload::components::markers!($attrs Mn Mo Mp Mq Mr Ms Mt Mu Mv Mw Mx My Mz);
    };
    ($attrs:tt $($name:ident)+) => {
        $($crate::workload::components::component!($attrs $name(pub f32););)+
    };
}

/// The components of predator and prey.
macro_rules! animals {
    ($attrs:tt) => {
        $crate::workload::components::component!($attrs Place(pub [f32; 2]););
        $crate::workload::components::component!($attrs Heading(pub [f32; 2]););
        $crate::workload::components::component!($attrs Predator { pub serial: u32 });
        $crate::workload::components::component!($attrs Prey { pub slot: u32 });
        $crate::workload::components::component!($attrs Hunters(pub u32););

        pub fn predator(serial: u32) -> (Place, Heading, Predator) {
            (Place($crate::workload::relations::den(serial)), Heading([0.0; 2]), Predator { serial })
        }

        pub fn prey(slot: u32, tick: u64) -> (Place, Heading, Prey, Hunters) {
            let (place, heading) = $crate::workload::relations::birth(slot, tick);
            (Place(place), Heading(heading), Prey { slot }, Hunters(0))
        }
    };
}

pub(crate) use {animals, component, components, markers, with_eight_markers, with_fillers, with_markers};
