//! Colours, each in its own space.

use bevy_color as color;

super::stored_as_declared! {
    color:
    struct Srgba { red: f32, green: f32, blue: f32, alpha: f32 }
    struct LinearRgba { red: f32, green: f32, blue: f32, alpha: f32 }
    struct Hsla { hue: f32, saturation: f32, lightness: f32, alpha: f32 }
    struct Hsva { hue: f32, saturation: f32, value: f32, alpha: f32 }
    struct Hwba { hue: f32, whiteness: f32, blackness: f32, alpha: f32 }
    struct Laba { lightness: f32, a: f32, b: f32, alpha: f32 }
    struct Lcha { lightness: f32, chroma: f32, hue: f32, alpha: f32 }
    struct Oklaba { lightness: f32, a: f32, b: f32, alpha: f32 }
    struct Oklcha { lightness: f32, chroma: f32, hue: f32, alpha: f32 }
    struct Xyza { x: f32, y: f32, z: f32, alpha: f32 }
    struct Okhsla { hue: f32, saturation: f32, lightness: f32, alpha: f32 }
    struct Okhsva { hue: f32, saturation: f32, value: f32, alpha: f32 }
    struct Okhwba { hue: f32, whiteness: f32, blackness: f32, alpha: f32 }

    enum Color {
        Srgba(channels: color::Srgba),
        LinearRgba(channels: color::LinearRgba),
        Hsla(channels: color::Hsla),
        Hsva(channels: color::Hsva),
        Hwba(channels: color::Hwba),
        Laba(channels: color::Laba),
        Lcha(channels: color::Lcha),
        Oklaba(channels: color::Oklaba),
        Oklcha(channels: color::Oklcha),
        Xyza(channels: color::Xyza),
        Okhsla(channels: color::Okhsla),
        Okhsva(channels: color::Okhsva),
        Okhwba(channels: color::Okhwba),
    }
}
