(* Principal components of correlated measurements, then a report of tables and plots. *)
SeedRandom[2];
latent = Catenate[Table[c + RandomVariate[NormalDistribution[0, 0.4], 2], {c, {{0, 0}, {6, 1}, {2, 7}}}, {20}]];
data = latent . {{1, 0.5, 0, 2, -1}, {0, 1, 1.5, -0.5, 0.3}} + RandomReal[{-0.05, 0.05}, {60, 5}];
z = Standardize[data];
{variances, axes} = Eigensystem[Covariance[z]];
explained = Accumulate[Normalize[variances, Total]];
kept = LengthWhile[explained, # < 0.95 &] + 1;
scores = z . Transpose[Take[axes, kept]];
clusters = FindClusters[scores];

rows = MapIndexed[{First[#2], Length[#1], Sequence @@ (NumberForm[#, {4, 2}] & /@ Mean[#1])} &, clusters];
table = ToString@TableForm[rows, TableHeadings -> {None, {"cluster", "n", "PC1", "PC2"}}];
title = TemplateApply["`n` samples, `k` components", <|"n" -> Length[data], "k" -> kept|>];
Export["report.txt", StringRiffle[{title, StringRepeat["=", StringLength[title]], table}, "\n"]];
{edges, counts} = HistogramList[scores[[All, 1]], {-4, 4, 1}];
plots = {
  BarChart[variances, ChartLabels -> Array["PC" <> ToString[#] &, 5], PlotLabel -> Style["Scree", Bold, 14]],
  Show[ListPlot[clusters, PlotLegends -> Automatic, Frame -> True, FrameLabel -> {"PC1", "PC2"}],
    Graphics[{Black, Dashed, Circle[Mean[#], 0.5] & /@ clusters, Arrow[{{0, 0}, #}] & /@ Transpose[axes[[;; 2]]]}]],
  Histogram[clusters[[All, All, 1]], 12, "Probability"],
  MatrixPlot[Correlation[data], ColorFunction -> "TemperatureMap"]};
Export["report.pdf", GraphicsGrid[Partition[plots, 2], ImageSize -> 800]];

check[name_, test_] := Print[If[TrueQ[test], "ok ", "FAIL "], name];
check["kept", kept === 2];
check["scores", Max[Abs[Abs[scores] - Abs[PrincipalComponents[z][[All, ;; 2]]]]] < 10^-8];
check["singular-values", Norm[SingularValueList[z]^2/59 - variances] < 10^-8];
check["clusters", Length /@ clusters === {20, 20, 20}];
check["histogram", edges == Range[-4, 4] && Total[counts] === 60];
check["report", StringStartsQ[Import["report.txt"], "60 samples, 2 components\n==="] && StringContainsQ[table, "PC2"]];
check["plots", FileExistsQ["report.pdf"]];
