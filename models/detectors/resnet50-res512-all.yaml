# TorchXRayVision's ResNet-50 at 512 pixels (Apache-2.0). It was trained on NIH, PadChest, RSNA, SIIM
# and VinDr, so judge it on other films. These weights have not been run here. With no `sha256`,
# they are loaded only if the file holds nothing but tensors.
name: TorchXRayVision ResNet
torchxrayvision: resnet50-res512-all

# A finding is stated from the library's operating point, 0.5. Its `op_threshs` all lie just above
# 0.5, as if taken after two sigmoids, so a finding is asked about from their logits, and is denied
# only below both readings. Calibrate before you rely on either.
findings:
  Atelectasis: {ask_from: 0.061}
  Consolidation: {ask_from: 0.018}
  Infiltration: {means: infiltrate, ask_from: 0.141}
  Pneumothorax: {ask_from: 0.029}
  Edema: {ask_from: 0.010}
  Emphysema: {ask_from: 0.014}
  Fibrosis: {ask_from: 0.015}
  Effusion: {ask_from: 0.072}
  Pneumonia: {ask_from: 0.031}
  Pleural_Thickening: {ask_from: 0.029}
  Cardiomegaly: {ask_from: 0.022}
  Nodule: {ask_from: 0.042}
  Mass: {ask_from: 0.021}
  Hernia: {ask_from: 0.008}
  Fracture: {ask_from: 0.032}
  Lung Opacity: {ask_from: 0.054}
