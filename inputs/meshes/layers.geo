// A quarter of a capillary in metres, as a mesher makes a boundary layer: hexahedra at the bore, then prisms, and
// tetrahedra outside, which Gmsh joins to the prisms' quadrilaterals with pyramids.
// gmsh -3 -order 2 layers.geo
bore = 20e-6; length = 15e-6; outside = 50e-6;

Point(1) = {bore, 0, 0};
Extrude{0, 0, length}{Point{1}; Layers{2};}
wall[] = Extrude{4e-6, 0, 0}{Curve{1}; Layers{{1, 1}, {0.35, 1}}; Recombine;};
layer[] = Extrude{5e-6, 0, 0}{Curve{wall[0]}; Layers{1};};
core[] = Extrude{outside - bore - 9e-6, 0, 0}{Curve{layer[0]};};
Extrude{{0, 0, 1}, {0, 0, 0}, Pi / 2}{Surface{wall[1], layer[1]}; Layers{6}; Recombine;}
Extrude{{0, 0, 1}, {0, 0, 0}, Pi / 2}{Surface{core[1]};}
Mesh.MeshSizeMin = 12e-6;
Mesh.MeshSizeMax = 12e-6;

near = 1e-9;
Physical Volume("glass") = Volume{:};
Physical Surface("bore") = Surface In BoundingBox{-near, -near, -near, bore + near, bore + near, length + near};
Physical Surface("x = 0") = Surface In BoundingBox{-near, -1, -1, near, 1, 1};
Physical Surface("y = 0") = Surface In BoundingBox{-1, -near, -1, 1, near, 1};
Physical Surface("bottom") = Surface In BoundingBox{-1, -1, -near, 1, 1, near};
Physical Surface("top") = Surface In BoundingBox{-1, -1, length - near, 1, 1, length + near};
