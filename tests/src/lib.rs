//! Compiles and runs the code in the README and the manual. The other tests are in `tests/`.

#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/guide.md")]
    mod guide {}
    #[doc = include_str!("../../docs/glossary.md")]
    mod glossary {}
    #[doc = include_str!("../../docs/change-detection.md")]
    mod change_detection {}
    #[doc = include_str!("../../docs/scheduling.md")]
    mod scheduling {}
    #[doc = include_str!("../../docs/states.md")]
    mod states {}
    #[doc = include_str!("../../docs/hooks.md")]
    mod hooks {}
    #[doc = include_str!("../../docs/threads.md")]
    mod threads {}
    #[doc = include_str!("../../docs/libraries.md")]
    mod libraries {}
    #[doc = include_str!("../../docs/layouts.md")]
    mod layouts {}
    #[doc = include_str!("../../docs/relations.md")]
    mod relations {}
    #[doc = include_str!("../../docs/lockstep.md")]
    mod lockstep {}
    #[doc = include_str!("../../docs/saves.md")]
    mod saves {}
    #[doc = include_str!("../../docs/save-format.md")]
    mod save_format {}
    #[doc = include_str!("../../docs/deltas.md")]
    mod deltas {}
    #[doc = include_str!("../../docs/platforms.md")]
    mod platforms {}
    #[doc = include_str!("../../docs/errors.md")]
    mod errors {}
    #[doc = include_str!("../../docs/coming-from-bevy.md")]
    mod coming_from_bevy {}
    #[doc = include_str!("../../docs/performance.md")]
    mod performance {}
    #[doc = include_str!("../../docs/architecture.md")]
    mod architecture {}
    #[doc = include_str!("../../docs/examples.md")]
    mod examples {}
}
