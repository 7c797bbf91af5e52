//! Easing functions, which a tween keeps.

super::stored_as_declared! {
    bevy_curve:
    enum JumpAt { Start, End, None, Both }

    enum EaseFunction {
        Linear,
        QuadraticIn, QuadraticOut, QuadraticInOut,
        CubicIn, CubicOut, CubicInOut,
        QuarticIn, QuarticOut, QuarticInOut,
        QuinticIn, QuinticOut, QuinticInOut,
        SmoothStepIn, SmoothStepOut, SmoothStep,
        SmootherStepIn, SmootherStepOut, SmootherStep,
        SineIn, SineOut, SineInOut,
        CircularIn, CircularOut, CircularInOut,
        ExponentialIn, ExponentialOut, ExponentialInOut,
        ElasticIn, ElasticOut, ElasticInOut,
        BackIn, BackOut, BackInOut,
        BounceIn, BounceOut, BounceInOut,
        Steps(count: usize, jump: bevy_curve::JumpAt),
        Elastic(omega: f32),
    }
}
