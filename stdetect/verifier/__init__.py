"""The verifier: SigLIP, a pretrained image model, on ONNX Runtime."""
