# The second run of the detector of models/default, with --from the result of detector.yaml.
name: convnext
role: detector
seed: 2
backbone:
  library: timm
  name: convnext_tiny.fb_in22k
  # On a CPU the gradients of the depthwise filters would take a third of the time.
  frozen: [stem, stages_0, "*conv_dw"]
crop: lungs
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
  - size: 384
    epochs: 2
    batch: 16
    learning_rate: 0.00011
    heads_faster: 3
    averaged: 0.6
    frozen: [stages_1]
    shares: {openi: 0.95, nih/images: 0.85, nih/images128: 0, rsna: 0.4}
    emphasis:
      confirmed: 2
      drain_misleads: 3
      pneumothorax: 1.7
      lung_lesion: 2
      support_devices: 1.5
      edema: 1.3
      normal: 0.7
    mirrored: 0.4
    reprocessed: 0.3
    synthetic_nodules: 0.14
    synthetic_pneumothoraces: 0.14
    synthetic_tubes: 0.2
    synthetic_wires: 0.1
