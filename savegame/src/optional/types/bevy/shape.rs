//! Rays, bounding volumes and primitives.

use bevy_math::{Dir2, Dir3, Vec2, Vec3, Vec3A};
use bevy_shape as shape;

use crate::impls::proxies::stored_as;

super::stored_as_declared! {
    shape:
    struct Ray2d { origin: Vec2, direction: Dir2 }
    struct Ray3d { origin: Vec3, direction: Dir3 }

    struct Aabb2d { min: Vec2, max: Vec2 }
    struct Aabb3d { min: Vec3A, max: Vec3A }
    struct BoundingCircle { center: Vec2, circle: shape::Circle }
    struct BoundingSphere { center: Vec3A, sphere: shape::Sphere }

    struct Annulus { inner_circle: shape::Circle, outer_circle: shape::Circle }
    struct Arc2d { radius: f32, half_angle: f32 }
    struct Capsule2d { radius: f32, half_length: f32 }
    struct Circle { radius: f32 }
    struct CircularSector { arc: shape::Arc2d }
    struct CircularSegment { arc: shape::Arc2d }
    struct Ellipse { half_size: Vec2 }
    struct Line2d { direction: Dir2 }
    struct Plane2d { normal: Dir2 }
    struct Polygon { vertices: Vec<Vec2> }
    struct Polyline2d { vertices: Vec<Vec2> }
    struct Rectangle { half_size: Vec2 }
    struct RegularPolygon { circumcircle: shape::Circle, sides: u32 }
    struct Rhombus { half_diagonals: Vec2 }
    struct Segment2d { vertices: [Vec2; 2] }
    struct Triangle2d { vertices: [Vec2; 3] }

    struct Capsule3d { radius: f32, half_length: f32 }
    struct Cone { radius: f32, height: f32 }
    struct ConicalFrustum { radius_top: f32, radius_bottom: f32, height: f32 }
    struct Cuboid { half_size: Vec3 }
    struct Cylinder { radius: f32, half_height: f32 }
    struct InfinitePlane3d { normal: Dir3 }
    struct Line3d { direction: Dir3 }
    struct Plane3d { normal: Dir3, half_size: Vec2 }
    struct Polyline3d { vertices: Vec<Vec3> }
    struct Segment3d { vertices: [Vec3; 2] }
    struct Sphere { radius: f32 }
    struct Tetrahedron { vertices: [Vec3; 4] }
    struct Torus { minor_radius: f32, major_radius: f32 }
    struct Triangle3d { vertices: [Vec3; 3] }
}

crate::impls::proxies::stand_ins! {
    struct ConvexPolygon { vertices: Vec<Vec2> }
}

// `new` panics on fewer than two vertices, and refuses polygons that a game can make with `new_unchecked`.
stored_as!(
    shape::ConvexPolygon as ConvexPolygon,
    |polygon| ConvexPolygon { vertices: polygon.vertices().to_vec() },
    |polygon| Self::new_unchecked(polygon.vertices),
);
