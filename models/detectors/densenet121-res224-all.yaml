# TorchXRayVision's DenseNet-121 at 224 pixels (Apache-2.0). It was trained on NIH and Open-i among
# others, so neither can judge it. These weights have not been run here.
name: TorchXRayVision DenseNet
torchxrayvision: densenet121-res224-all
# As several public projects record it. It was not checked against a download.
sha256: 56524913dd16a906422e8d8b66a7a5c46be1d82eb7ac012d8103776f1aa68899

# The library puts each label's operating point at 0.5, where most alarms are false, so that only
# asks. A finding is stated from the library's `ppv80_thres`. Calibrate before you rely on either.
findings:
  Atelectasis: {ask_from: 0.5, state_from: 0.73}
  Consolidation: {ask_from: 0.5, state_from: 0.89}
  Infiltration: {means: infiltrate, ask_from: 0.5, state_from: 0.92}
  Pneumothorax: {ask_from: 0.5, state_from: 0.65}
  Edema: {ask_from: 0.5, state_from: 0.69}
  Emphysema: {ask_from: 0.5, state_from: 0.50}
  Fibrosis: {ask_from: 0.5, state_from: 0.73}
  Effusion: {ask_from: 0.5, state_from: 0.61}
  Pneumonia: {ask_from: 0.5, state_from: 0.99}
  Pleural_Thickening: {ask_from: 0.5, state_from: 0.62}
  Cardiomegaly: {ask_from: 0.5, state_from: 0.66}
  Nodule: {ask_from: 0.5, state_from: 0.79}
  Mass: {ask_from: 0.5, state_from: 0.93}
  Hernia: {ask_from: 0.5, state_from: 0.94}
  Lung Lesion: {ask_from: 0.5, state_from: 0.68}
  Fracture: {ask_from: 0.5, state_from: 0.65}
  Lung Opacity: {ask_from: 0.5, state_from: 0.62}
  Enlarged Cardiomediastinum: {ask_from: 0.5, state_from: 0.85}
