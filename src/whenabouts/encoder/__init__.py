"""What runs the network without torch: model folders, the hub, the cache, ONNX graphs, tokens and heads."""
