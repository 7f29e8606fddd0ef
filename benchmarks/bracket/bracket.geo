// An angle bracket with a rib, three holes and a rounded inner corner, in millimetres, for Gmsh's default mesher.
SetFactory("OpenCASCADE");
DefineConstant[size = 1.5];
Box(1) = {0, 0, 0, 80, 50, 8};
Box(2) = {0, 0, 0, 8, 50, 60};
Box(3) = {8, 0, 8, 10, 50, 10};
Cylinder(4) = {18, -1, 18, 0, 52, 0, 10};
BooleanDifference(5) = {Volume{3}; Delete;}{Volume{4}; Delete;};
Wedge(6) = {0, 0, 0, 36, 36, 5};
Rotate {{1, 0, 0}, {0, 0, 0}, Pi / 2} {Volume{6};}
Translate {8, 27.5, 8} {Volume{6};}
BooleanUnion(7) = {Volume{1}; Delete;}{Volume{2, 5, 6}; Delete;};
Cylinder(8) = {62, 25, -1, 0, 0, 10, 8};
Cylinder(9) = {-1, 11, 45, 10, 0, 0, 4};
Cylinder(10) = {-1, 39, 45, 10, 0, 0, 4};
BooleanDifference(11) = {Volume{7}; Delete;}{Volume{8, 9, 10}; Delete;};
Physical Volume("steel") = {11};
Physical Surface("wall") = Surface In BoundingBox{-0.1, -0.1, -0.1, 0.1, 50.1, 60.1};
Physical Surface("bore") = Surface In BoundingBox{53.9, 16.9, -0.1, 70.1, 33.1, 8.1};
Mesh.MeshSizeMax = size;
Mesh.MeshSizeFromCurvature = 12;
Mesh.ElementOrder = 2;
