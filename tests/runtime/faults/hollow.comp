// Stands in for every kernel where a test builds pipelines by the hundred and does not look at the picture.
#version 450

layout(local_size_x = 64) in;

void main() {}
