# The detector of models/default. It joins a model that has an encoder:
#   cxrdraft train --from MODEL --recipe detector.yaml --corpus OPENI --corpus NIH --corpus RSNA ...
name: convnext
role: detector
seed: 1
backbone:
  library: timm
  name: convnext_tiny.fb_in22k
  # On a CPU the gradients of the depthwise filters would take a third of the time.
  frozen: [stem, stages_0, "*conv_dw"]
crop: lungs
bfloat16: true
findings:
  - cardiomegaly
  - pleural_effusion
  - edema
  - atelectasis
  - lung_opacity
  - lung_lesion
  - pneumothorax
  - fracture
  - support_devices
  - hyperinflation
  - low_lung_volumes
  - granuloma
  - aortic_abnormality
  - spine_degeneration
extra_labels:
  - scarring
  - calcification
  - scoliosis
  - surgical_material
  - elevated_diaphragm
  - flat_diaphragm
  - blunted_angle
  - lung_markings
  - pleural_thickening
  - hernia
  - any_emphysema
  - consolidation
  - mass
  - airspace_opacity
stages:
  - &first
    size: 256
    epochs: 2
    batch: 16
    learning_rate: 0.00016
    heads_faster: 5
    averaged: 0.1
    shares: {openi: 1, nih/images: 1.05, nih/images128: 0.06, rsna: 0.6}
    emphasis: {confirmed: 2.5, pneumothorax: 3, lung_lesion: 1.7, edema: 1.3, normal: 0.7}
    mirrored: 0.35
    reprocessed: 0.25
    synthetic_nodules: 0.14
    synthetic_pneumothoraces: 0.08
    synthetic_tubes: 0.15
    synthetic_wires: 0.1
  - <<: *first
    size: 384
    epochs: 1
    learning_rate: 0.0001
    averaged: 0.5
    shares: {openi: 0.85, nih/images: 1.1, nih/images128: 0.02, rsna: 0.45}
    emphasis:
      {confirmed: 2.5, pneumothorax: 3.5, lung_lesion: 2, support_devices: 2, edema: 1.3, normal: 0.7}
