#version 450
// with
// refused ExecutionModel TessellationEvaluation is not supported
layout(triangles) in;

void main()
{
}
