(* Group sensor readings by their shape, whatever their level and amplitude. *)
SeedRandom[7];
t = Subdivide[0., 2 Pi, 47];
shapes = <|"wave" -> Sin[2 t], "ramp" -> t/Pi - 1, "spike" -> 3 Exp[-4 (t - Pi)^2]|>;
noisy[shape_] := RandomReal[{1, 20}] (shape + RandomVariate[NormalDistribution[0, 0.08], Length[shape]]) + RandomReal[100];
series = Association @@ Flatten[KeyValueMap[Table[#1 <> "-" <> IntegerString[i, 10, 2] -> noisy[#2], {i, 6}] &, shapes]];
smooth = MovingMedian[#, 3] & /@ series;

groups = FindClusters[Values[smooth] -> Keys[smooth], 3, DistanceFunction -> CorrelationDistance];
kind = First@StringSplit[#, "-"] &;
prototypes = Mean[Standardize /@ Lookup[smooth, #]] & /@ groups;
similarity = Outer[Correlation, prototypes, prototypes, 1];
crossings = Length[Split[Sign[#]]] - 1 & /@ prototypes;
slopes = MovingMap[Last[#] - First[#] &, prototypes[[2]], 10];
Export["shapes.png", ListLinePlot[prototypes, PlotLegends -> (kind@*First /@ groups), PlotRange -> All,
  AxesLabel -> {"sample", "z"}, PlotStyle -> {Thick, Dashed, Dotted}, GridLines -> Automatic]];

check[name_, test_] := Print[If[TrueQ[test], "ok ", "FAIL "], name];
check["groups", Map[Union@*Map[kind], groups] === List /@ Keys[shapes]];
check["similarity", SymmetricMatrixQ[Round[similarity, 0.001]] && Max[Abs[UpperTriangularize[similarity, 1]]] < 0.6];
check["crossings", 3 <= crossings[[1]] <= 5 && crossings[[3]] === 2];
check["rising", Length[slopes] === 36 && Min[slopes] > 0];
check["peak", 22 <= First[PositionLargest[Last[prototypes]]] <= 25];
check["plot", FileByteCount["shapes.png"] > 1000];
