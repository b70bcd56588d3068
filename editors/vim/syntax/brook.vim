" Brook is C++ with these additions.
if exists('b:current_syntax')
  finish
endif
runtime! syntax/cpp.vim

syntax keyword brookQualifier kernel reduce out vout iter shared Attribute
syntax keyword brookFunction indexof instance instanceInGroup push syncGroup
syntax match brookFunction /\<stream\u\w*\>/
syntax match brookConstant /\<STREAM_[A-Z_]\+\>/
syntax match brookType /\<\%(u\=\%(char\|short\|int\|long\)\|float\|double\|\%(short\)\=fixed\)[234]\=\>/

highlight default link brookQualifier StorageClass
highlight default link brookFunction Function
highlight default link brookConstant Constant
highlight default link brookType Type

let b:current_syntax = 'brook'
