//! Repeats an implementation for each tuple size.

#![forbid(unsafe_code)]

/// Calls `$implement!(A 0 B 1 ..)` for tuples of up to 12 members. Longer lists are nested tuples.
macro_rules! for_tuples {
    ($implement:ident) => {
        $implement!(A 0);
        $implement!(A 0 B 1);
        $implement!(A 0 B 1 C 2);
        $implement!(A 0 B 1 C 2 D 3);
        $implement!(A 0 B 1 C 2 D 3 E 4);
        $implement!(A 0 B 1 C 2 D 3 E 4 F 5);
        $implement!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
        $implement!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
        $implement!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8);
        $implement!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9);
        $implement!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10);
        $implement!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
}
pub(crate) use for_tuples;
