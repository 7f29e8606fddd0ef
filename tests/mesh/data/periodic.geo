// The unit square or cube, periodic in every direction.
// shape: 0 quadrilaterals or hexahedra, n a side; 1 triangles or tetrahedra.
DefineConstant[shape = 0, n = 2, dimension = 3];
SetFactory("OpenCASCADE");
If (dimension == 2)
  Rectangle(1) = {0, 0, 0, 1, 1};
  Periodic Curve{2} = {4} Translate{1, 0, 0};
  Periodic Curve{3} = {1} Translate{0, 1, 0};
Else
  Box(1) = {0, 0, 0, 1, 1, 1};
  Periodic Surface{2} = {1} Translate{1, 0, 0};
  Periodic Surface{4} = {3} Translate{0, 1, 0};
  Periodic Surface{6} = {5} Translate{0, 0, 1};
EndIf
Transfinite Curve{:} = n + 1;
If (shape == 0)
  Transfinite Surface{:}; Recombine Surface{:}; Transfinite Volume{:};
EndIf
