- id: karpkit-validate
  name: karpkit validate
  description: Find what will go wrong in Karpenter pools and classes. Name the release in args, as --karpenter=1.5.
  # A commit may change only files that hold no Karpenter object.
  entry: karpkit validate --ignore=no-objects
  language: golang
  files: (?i)\.(ya?ml|json)$
  # One process, so that pools are checked together with their classes.
  require_serial: true
