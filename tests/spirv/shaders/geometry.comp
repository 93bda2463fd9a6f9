#version 450
// buffer 0:0 f32 [3, 4, 12, 0, 0, 0.6, 0.8, 0] + [2, 1, 0, 3, 0, 1, 4, 1, 5, 0, 1, 2, 1, 1, 0, 1]
// expect 0:1 f32 [13, sqrt(9 + 3.4**2 + 11.2**2), 12, 0]
// expect 0:1 f32 [3 / 13, 4 / 13, 12 / 13, 0] + [-4, -2.4, 1.8, 0] + [3, -10.4, -7.2, 0] + [0, -0.6, -0.8, 0]
// expect 0:1 f32 [0.3, 0, -sqrt(0.91), 0] + [0, 0, 0, 0]
// expect 0:1 f32 [2, 22, -34, 0] + [i % 5 == 0 for i in range(16)]
// expect 0:1 f32 [66, 7, 28, 37] + [10, 52, 27, 7] + [2, 0, 5, 1] + [1.8, 2.4, 7.2, 0]
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer In { vec3 v; vec3 n; mat4 m; };
layout(binding = 1) buffer Out { vec4 measures; vec3 directions[6]; vec3 determinants; mat4 identity; vec4 products[4]; };

void main()
{
    measures = vec4(length(v), distance(v, n), dot(v, n), 0);
    vec3 slanted = vec3(n.y, 0, -n.z), up = vec3(0, 0, 1);
    directions = vec3[](normalize(v), cross(v, n), reflect(v, n), faceforward(n, v, n), refract(slanted, up, 0.5),
                        refract(slanted, up, 2));
    determinants = vec3(determinant(mat2(m)), determinant(mat3(m)), determinant(m));
    identity = inverse(m) * m;
    products = vec4[](m * vec4(v, 0), vec4(v, 0) * m, transpose(m)[0], vec4(outerProduct(v, n.xy)[1], 0));
}
