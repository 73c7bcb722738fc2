package karpkit

// Findings about reading the input. These are stricter than the CRD. Errors
// that leave a file or an object unread cannot be ignored.
const (
	// CodeSyntax means that a file is not valid YAML or JSON, is in an
	// encoding that cannot be read, or holds YAML that kubectl cannot turn into
	// JSON. The file's other documents are still checked.
	//
	// Fix: correct the text at the position given.
	CodeSyntax Code = "syntax"

	// CodeDuplicateKey means that a mapping has the same key twice, so one of
	// the values would be lost.
	//
	// Fix: remove or merge one of them.
	CodeDuplicateKey Code = "duplicate-key"

	// CodeInputLimit means that a file is larger, nests deeper or expands more
	// aliases than karpkit reads: 64 MiB, five million lines and entries, a depth
	// of 100, or a million values from aliases. It also ends the list when a file
	// has more than 100 problems in its syntax.
	//
	// Fix: split the file, or write the aliases out.
	CodeInputLimit Code = "input-limit"

	// CodeTemplate means that a file is a Helm or Go template, not a manifest.
	// Beside manifests, one that names nothing of Karpenter's is only an info.
	//
	// Fix: render it first, as with helm template, and pass the output.
	CodeTemplate Code = "template"

	// CodeNoObjects means that the input holds no Karpenter object, so nothing
	// was checked.
	//
	// Fix: pass the files or folders that hold the pools and classes.
	CodeNoObjects Code = "no-objects"

	// CodePlaceholder means that a value holds a placeholder such as ${VAR} and
	// was not checked. It is an error where the value itself is needed: in a
	// typed field of a spec, where it decides the shape of a migration, and in
	// an apply.
	//
	// Fix: substitute the placeholders first to have those values checked.
	CodePlaceholder Code = "placeholder"

	// CodeDuplicateName means that two objects of one kind share a name in one
	// config or folder, so one would overwrite the other.
	//
	// Fix: rename or remove one of them.
	CodeDuplicateName Code = "duplicate-name"

	// CodeClassNotInInput means that a pool points at a class that is not in
	// the input, so checks that need both were skipped.
	//
	// Fix: add the class to the input if it is yours.
	CodeClassNotInInput Code = "class-not-in-input"

	// CodeNotModelled means that a document is not a pool or class that karpkit
	// models, so it was not checked or is not part of the config.
	//
	// Fix: none; keep the document beside what karpkit writes.
	CodeNotModelled Code = "not-modelled"
)
