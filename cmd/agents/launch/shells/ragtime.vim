" vim-tmux-navigator leaves vim only by calling tmux. This gives its commands the same meaning in a Ragtime pane.
if !empty($TMUX)
  finish
endif

let s:left_vim = 0

function! s:Go(key, way) abort
  let from = winnr()
  if a:way !=# 'last' || !s:left_vim
    silent! execute 'wincmd' a:key
  endif
  let s:left_vim = winnr() == from
  if s:left_vim
    silent! execute get({1: 'update', 2: 'wall'}, get(g:, 'tmux_navigator_save_on_switch'), '')
    silent call system('rt pane focus ' . a:way)
  endif
endfunction

function! s:Define() abort
  command! TmuxNavigateLeft call s:Go('h', 'left')
  command! TmuxNavigateDown call s:Go('j', 'down')
  command! TmuxNavigateUp call s:Go('k', 'up')
  command! TmuxNavigateRight call s:Go('l', 'right')
  command! TmuxNavigatePrevious call s:Go('p', 'last')
endfunction

" The plugin may be loaded before this file, after it, or at its first key.
augroup ragtime
  autocmd!
  autocmd WinEnter * let s:left_vim = 0
  autocmd SourcePost */tmux_navigator.vim call s:Define()
augroup END
if exists('g:loaded_tmux_navigator')
  call s:Define()
endif
