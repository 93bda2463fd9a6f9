#version 450
// with
// refused ExecutionModel Geometry is not supported
layout(points) in;
layout(points, max_vertices = 1) out;

void main()
{
}
