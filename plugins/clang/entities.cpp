#include "clang/entities.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

#include "clang/long_names.h"
#include "shared/long_names.h"

namespace limn::summary::clang_plugin {
namespace {

using clang::dyn_cast;
using clang::isa;

// A structure that is further from any variable is named, but not listed.
constexpr size_t max_type_nesting = 64;

Linkage linkage_of(const clang::NamedDecl& decl, clang::GVALinkage of_definition) {
  if (!decl.isExternallyVisible()) {
    return Linkage::internal;
  }
  return of_definition != clang::GVA_StrongExternal || decl.hasAttr<clang::WeakAttr>()
             ? Linkage::weak
             : Linkage::external;
}

bool is_lambda(const clang::Decl& decl) {
  const auto* record = dyn_cast<clang::CXXRecordDecl>(&decl);
  return record != nullptr && record->isLambda();
}

// Clang makes lambdas and defaulted methods `constexpr` by itself.
bool is_declared_constexpr(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return function.isConstexpr() && !function.isImplicit() && !function.isDefaulted() &&
         (method == nullptr || !method->getParent()->isLambda());
}

const clang::VarDecl* best_declaration_of(const clang::VarDecl* decl) {
  const clang::VarDecl* definition = decl->getDefinition();
  for (const clang::VarDecl* each : decl->redecls()) {
    if (definition == nullptr &&
        each->isThisDeclarationADefinition() == clang::VarDecl::TentativeDefinition) {
      definition = each;
    }
  }
  return definition != nullptr ? definition : decl;
}

}  // namespace

struct Entities::Mangler : clang::ASTNameGenerator {
  using ASTNameGenerator::ASTNameGenerator;
};

const clang::CXXDestructorDecl* destructor_of(clang::QualType type) {
  const clang::CXXRecordDecl* record =
      type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const clang::CXXDestructorDecl* destructor =
      record != nullptr && record->hasDefinition() ? record->getDestructor() : nullptr;
  return destructor != nullptr && !destructor->isTrivial() ? destructor : nullptr;
}

bool has_this(const clang::CXXMethodDecl& method) {
  return method.isImplicitObjectMemberFunction() &&
         (!method.getParent()->isLambda() || method.getOverloadedOperator() != clang::OO_Call);
}

bool converts_lambda(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return method != nullptr && method->getParent()->isLambda() &&
         (method->isLambdaStaticInvoker() || isa<clang::CXXConversionDecl>(method));
}

const clang::FunctionDecl* lambda_converted_by(const clang::FunctionDecl& function) {
  const clang::CXXMethodDecl* body =
      clang::cast<clang::CXXMethodDecl>(function).getParent()->getLambdaCallOperator();
  clang::FunctionTemplateDecl* pattern = body->getDescribedFunctionTemplate();
  if (pattern == nullptr) {
    return body;
  }
  const clang::TemplateArgumentList* arguments = function.getTemplateSpecializationArgs();
  void* place = nullptr;
  return arguments != nullptr ? pattern->findSpecialization(arguments->asArray(), place) : nullptr;
}

bool has_own_body(const clang::FunctionDecl& function) {
  return function.doesThisDeclarationHaveABody() && !function.isTrivial() &&
         !converts_lambda(function) &&
         function.getTemplateSpecializationKind() != clang::TSK_ExplicitInstantiationDeclaration;
}

bool is_virtual_method(const clang::Decl& decl) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&decl);
  return method != nullptr && method->isVirtual();
}

const clang::FunctionDecl* function_around(const clang::Decl& decl) {
  const clang::DeclContext* context = decl.getDeclContext();
  while (context != nullptr && !isa<clang::FunctionDecl>(context)) {
    context = context->getParent();
  }
  return clang::cast_or_null<clang::FunctionDecl>(context);
}

Entities::Entities(clang::ASTContext& context, const std::string& source)
    : context_(context),
      unit_(context.getLangOpts().CPlusPlus != 0 ? Language::cxx : Language::c,
            "Clang " CLANG_VERSION_STRING, source),
      mangler_(std::make_unique<Mangler>(context)) {}

Entities::~Entities() = default;

bool Entities::is_temporary(const clang::VarDecl& decl) {
  return !isa<clang::ParmVarDecl>(decl) && (decl.isImplicit() || decl.getName().empty());
}

std::string Entities::linkage_name_of(const clang::NamedDecl& decl) {
  // Windows on x86 puts `_` before each name, which the tables of imports and exports leave out.
  std::string name = mangler_->getName(&decl);
  const std::string_view prefix = context_.getTargetInfo().getUserLabelPrefix();
  return name.starts_with(prefix) ? name.erase(0, prefix.size()) : name;
}

bool Entities::is_in_system_header(const clang::Decl& decl) const {
  return context_.getSourceManager().isInSystemHeader(decl.getLocation());
}

std::string Entities::own_name_of(const clang::NamedDecl& decl) {
  if (is_lambda(decl)) {
    return "lambda";
  }
  if (const auto* conversion = dyn_cast<clang::CXXConversionDecl>(&decl)) {
    return "operator " + text_of(conversion->getConversionType());
  }
  if (isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(decl)) {
    const clang::CXXRecordDecl& parent = *clang::cast<clang::CXXMethodDecl>(decl).getParent();
    return (isa<clang::CXXDestructorDecl>(decl) ? "~" : "") +
           (parent.isLambda() ? "lambda" : parent.getNameAsString());
  }
  const auto* tag = dyn_cast<clang::TagDecl>(&decl);
  if (tag == nullptr) {
    return decl.getNameAsString();
  }
  if (tag->getName().empty()) {
    const clang::TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl();
    return alias != nullptr ? alias->getNameAsString() : "(unnamed)";
  }
  return name_with_arguments(*tag);
}

// With its namespaces and classes, but without a function template's arguments.
std::string Entities::scoped_name_of(const clang::NamedDecl& decl) {
  std::string name = own_name_of(decl);
  const auto is_unwritten = [](const clang::DeclContext* scope) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
    return space != nullptr ? space->isInline() || space->isAnonymousNamespace()
                            : !isa<clang::NamedDecl, clang::TranslationUnitDecl>(
                                  clang::Decl::castFromDeclContext(scope));
  };
  const clang::DeclContext* scope = decl.getDeclContext();
  while (is_unwritten(scope)) {
    scope = scope->getParent();
  }
  const auto* outer = dyn_cast<clang::NamedDecl>(clang::Decl::castFromDeclContext(scope));
  if (unit_.language() == Language::c || outer == nullptr ||
      (isa<clang::FunctionDecl>(outer) && !isa<clang::TagDecl>(decl))) {
    return name;
  }
  return name == "operator()" && is_lambda(*outer) ? scoped_name_of(*outer)
                                                   : scoped_name_of(*outer) + "::" + name;
}

void Entities::list_structure(const clang::RecordDecl& decl, const std::string& name) {
  std::string structure = "{";
  if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&decl)) {
    const auto is_dynamic = [](const clang::CXXBaseSpecifier& base) {
      return base.getType()->getAsCXXRecordDecl()->isDynamicClass();
    };
    if (record->isDynamicClass() && llvm::none_of(record->bases(), is_dynamic)) {
      structure += "*void;";
    }
    for (const clang::CXXBaseSpecifier& base : record->bases()) {
      structure += text_of(base.getType()) + ";";
    }
  }
  for (const clang::FieldDecl* field : decl.fields()) {
    structure += text_of(field->getType());
    structure += field->isBitField() ? ":" + std::to_string(width_of_bit_field(*field)) + ";" : ";";
  }
  const auto size = context_.getTypeSizeInChars(type_of_record(decl)).getQuantity();
  unit_.add_type({name, static_cast<uint64_t>(size), structure + "}"});
}

const std::string& Entities::structure_name_of(const clang::TagDecl& decl) {
  const auto [found, is_new] = structure_names_.try_emplace(decl.getCanonicalDecl());
  std::string& name = found->second;
  if (!is_new) {
    return name;
  }
  const char* kind = decl.isUnion() ? "union " : "struct ";
  name = (decl.isEnum() ? "enum " : kind) + scoped_name_of(decl);
  const auto* record = clang::dyn_cast_or_null<clang::RecordDecl>(decl.getDefinition());
  if (record != nullptr && !is_in_system_header(*record) && record->getLocation().isValid() &&
      !is_lambda(*record) && !record->isDependentType() && type_nesting_ < max_type_nesting) {
    ++type_nesting_;
    list_structure(*record, name);
    --type_nesting_;
  }
  return name;
}

std::string Entities::function_text_of(const clang::FunctionType& type) {
  if (const auto found = abbreviations_.find(&type); found != abbreviations_.end()) {
    return found->second;
  }
  std::string text = "(" + text_of(type.getReturnType()) + ")(";
  if (const auto* prototype = dyn_cast<clang::FunctionProtoType>(&type)) {
    for (const clang::QualType parameter : prototype->getParamTypes()) {
      text.append(text.back() == '(' ? "" : ",").append(text_of(parameter));
    }
    if (prototype->isVariadic()) {
      text += text.back() == '(' ? "..." : ",...";
    }
  }
  if (text.size() >= longest_function_type) {
    return abbreviations_[&type] = abbreviated_function_type(text);
  }
  return text + ")";
}

// As PASO spells types, such as `(int)(*int,char)`.
std::string Entities::text_of(clang::QualType type) {
  type = type.getCanonicalType();
  if (const clang::ArrayType* array = context_.getAsArrayType(type)) {
    const auto* fixed = dyn_cast<clang::ConstantArrayType>(array);
    return "[" + (fixed != nullptr ? std::to_string(fixed->getZExtSize()) : "") + "]" +
           text_of(array->getElementType());
  }
  const std::string qualifiers = std::string(type.isConstQualified() ? "const " : "") +
                                 (type.isVolatileQualified() ? "volatile " : "");
  if (type->isPointerType() || type->isMemberPointerType()) {
    return qualifiers + (type->isPointerType() ? "*" : "member *") +
           text_of(type->getPointeeType());
  }
  if (type->isReferenceType()) {
    return (type->isRValueReferenceType() ? "&&" : "&") + text_of(type->getPointeeType());
  }
  if (const auto* function = type->getAs<clang::FunctionType>()) {
    return function_text_of(*function);
  }
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    return qualifiers + "vector[" + std::to_string(vector->getNumElements()) + "]" +
           text_of(vector->getElementType());
  }
  if (const auto* complex = type->getAs<clang::ComplexType>()) {
    return qualifiers + "complex " + text_of(complex->getElementType());
  }
  if (const auto* atomic = type->getAs<clang::AtomicType>()) {
    return qualifiers + "_Atomic(" + text_of(atomic->getValueType()) + ")";
  }
  if (const clang::TagDecl* tag = type->getAsTagDecl()) {
    return qualifiers + structure_name_of(*tag);
  }
  return qualifiers + (type->isBooleanType()
                           ? "bool"
                           : type.getUnqualifiedType().getAsString(context_.getPrintingPolicy()));
}

bool Entities::holds_pointers(clang::QualType type) {
  type = context_.getBaseElementType(type).getAtomicUnqualifiedType();
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr || record->getDefinition() == nullptr) {
    return type->isPointerType() || type->isReferenceType() || type->isMemberFunctionPointerType();
  }
  const auto [found, is_new] = holds_pointers_.try_emplace(record, false);
  bool& holds = found->second;
  if (!is_new) {
    return holds;
  }
  for (const clang::FieldDecl* field : record->fields()) {
    holds = holds || holds_pointers(field->getType());
  }
  if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(record)) {
    for (const clang::CXXBaseSpecifier& base : derived->bases()) {
      holds = holds || holds_pointers(base.getType());
    }
  }
  return holds;
}

// How many pointers may follow each other from a variable of the type.
uint8_t Entities::reach_of(clang::QualType type) {
  type = context_.getBaseElementType(type).getAtomicUnqualifiedType();
  if (type->isPointerType() || type->isReferenceType()) {
    // A structure may be the base of any other.
    const clang::QualType target = type->getPointeeType();
    return target->isStructureOrClassType() ? deepest
                                            : std::min<int>(reach_of(target) + 1, deepest);
  }
  return type->isIncompleteType() || type->isAtomicType() || holds_pointers(type) ? deepest : 0;
}

void Entities::describe(Entity& entity, const clang::DeclaratorDecl& decl) {
  entity.name = scoped_name_of(decl);
  entity.type = text_of(decl.getType());
  const clang::SourceManager& sources = context_.getSourceManager();
  if (const clang::PresumedLoc place = sources.getPresumedLoc(decl.getLocation());
      place.isValid()) {
    entity.path = unit_.add_path(place.getFilename());
    entity.line = place.getLine();
  }
  entity.attributes.add(Attribute::system, entity.path == none || is_in_system_header(decl));
  entity.attributes.add(Attribute::on_device, decl.hasAttr<clang::OMPDeclareTargetDeclAttr>() ||
                                                  decl.hasAttr<clang::CUDADeviceAttr>());
  if (const auto* alias = decl.getAttr<clang::AliasAttr>()) {
    entity.alias_of = alias->getAliasee();
  }
  if (const clang::FunctionDecl* host =
          decl.isLocalExternDecl() ? nullptr : function_around(decl)) {
    entity.host = function(*host);
  }
}

Index Entities::variable(const clang::VarDecl& any_declaration) {
  const auto [index, is_new] = unit_.add_variable(any_declaration.getCanonicalDecl());
  if (!is_new) {
    return index;
  }
  const clang::VarDecl& decl = *best_declaration_of(&any_declaration);
  Variable& variable = unit_.variable(index);
  describe(variable, decl);
  const clang::QualType type = decl.getType();
  const bool is_parameter = isa<clang::ParmVarDecl>(decl);
  variable.reach = reach_of(type);
  variable.attributes.add(Attribute::dummy, is_parameter);
  variable.attributes.add(Attribute::reference, type->isReferenceType());
  variable.attributes.add(Attribute::alias, type->isReferenceType() && !is_parameter);
  variable.attributes.add(Attribute::plain_pointer, type->isPointerType());
  variable.attributes.add(Attribute::constant,
                          context_.getBaseElementType(type).isConstQualified());
  if (!decl.hasGlobalStorage()) {
    return index;
  }
  const auto definition = decl.isThisDeclarationADefinition();
  variable.attributes.add(Attribute::saved);
  variable.attributes.add(Attribute::thread_private,
                          decl.getTLSKind() != clang::VarDecl::TLS_None ||
                              decl.getMostRecentDecl()->hasAttr<clang::OMPThreadPrivateDeclAttr>());
  variable.attributes.add(Attribute::defined, definition != clang::VarDecl::DeclarationOnly);
  static_variables_.emplace_back(&decl, index);
  if (const clang::CXXDestructorDecl* destructor = destructor_of(type);
      destructor != nullptr && variable.has(Attribute::defined)) {
    unit_.function(function(*destructor)).attributes.add(Attribute::at_exit);
  }
  if (variable.host == none) {
    const bool is_common =
        definition == clang::VarDecl::TentativeDefinition && decl.isExternallyVisible();
    variable.linkage_name = linkage_name_of(decl);
    variable.linkage =
        is_common ? Linkage::weak : linkage_of(decl, context_.GetGVALinkageForVariable(&decl));
  }
  return index;
}

Index Entities::function(const clang::FunctionDecl& any_declaration) {
  const auto [index, is_new] = unit_.add_function(any_declaration.getCanonicalDecl());
  if (!is_new) {
    return index;
  }
  const clang::FunctionDecl* definition = any_declaration.getDefinition();
  const clang::FunctionDecl& decl = definition != nullptr ? *definition : any_declaration;
  functions_.emplace_back(&decl, index);
  Function& function = unit_.function(index);
  describe(function, decl);
  const unsigned builtin = decl.hasBody() ? 0 : decl.getBuiltinID();
  function.linkage_name = linkage_name_of(decl);
  function.linkage = linkage_of(
      decl, decl.hasBody() ? context_.GetGVALinkageForFunction(&decl) : clang::GVA_StrongExternal);
  if (constexpr std::string_view mark = "__builtin_"; function.name.starts_with(mark)) {
    function.name.erase(0, mark.size());
    if (builtin != 0 && context_.BuiltinInfo.isLibFunction(builtin)) {
      function.linkage_name = function.name;
    }
  }
  Attributes& attributes = function.attributes;
  attributes.add(Attribute::intrinsic, builtin != 0);
  attributes.add(Attribute::system, builtin != 0 || (decl.isImplicit() &&
                                                     decl.isReplaceableGlobalAllocationFunction()));
  attributes.add(
      Attribute::builtin,
      (decl.hasBody() || decl.hasDefiningAttr()) && function.linkage >= Linkage::weak &&
          !function.has(Attribute::system) &&
          is_library_builtin(function.linkage_name, context_.getTargetInfo().getTriple()));
  attributes.add(Attribute::declared_inline, decl.isInlined());
  attributes.add(Attribute::never_inlined,
                 decl.hasAttr<clang::NoInlineAttr>() || decl.isVariadic());
  attributes.add(Attribute::abstract, decl.isPureVirtual());
  attributes.add(Attribute::global_init, decl.hasAttr<clang::ConstructorAttr>());
  attributes.add(Attribute::at_exit, decl.hasAttr<clang::DestructorAttr>());
  attributes.add(Attribute::main, function.linkage_name == "main");
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&decl)) {
    attributes.add(Attribute::is_virtual, method->isVirtual());
    attributes.add(Attribute::method, has_this(*method));
    attributes.add(Attribute::constructor, isa<clang::CXXConstructorDecl>(method));
    for (const clang::CXXMethodDecl* overridden : method->overridden_methods()) {
      unit_.add_overrider(this->function(*overridden), index);
    }
  }
  note_unlisted_uses(decl, index);
  return index;
}

void Entities::note_unlisted_uses(const clang::FunctionDecl& decl, Index index) {
  const Function& function = unit_.function(index);
  if (const auto* indirect = decl.getAttr<clang::IFuncAttr>()) {
    unit_.add_unlisted(indirect->getResolver().str());
  }
  const bool is_used = decl.isUsed(/*CheckUsedAttr=*/false);
  const bool is_worked_out = is_used && is_declared_constexpr(decl);
  const bool is_for_others = decl.isMultiVersion() || decl.hasAttr<clang::UsedAttr>() ||
                             llvm::any_of(decl.attrs(), [](const clang::Attr* each) {
                               return each->getAttrName() != nullptr &&
                                      each->getAttrName()->getName().contains("interrupt");
                             });
  if (!function.has(Attribute::system) && (is_worked_out || is_for_others)) {
    unit_.add_unlisted(function.linkage_name);
  } else if (is_used) {
    unit_.expect_use(index);
  }
}

Index Entities::this_of(const clang::CXXMethodDecl& method) {
  const Index host = function(method);
  const auto [index, is_new] = unit_.add_variable(&unit_.function(host));
  if (is_new) {
    Variable& variable = unit_.variable(index);
    variable.name = "this";
    variable.type = "const " + text_of(method.getThisType());
    variable.host = host;
    variable.path = unit_.function(host).path;
    variable.line = unit_.function(host).line;
    for (const Attribute each : {Attribute::dummy, Attribute::constant, Attribute::plain_pointer}) {
      variable.attributes.add(each);
    }
  }
  return index;
}

Index Entities::runtime_function(const char* name) {
  const auto [index, is_new] = unit_.add_function(name);
  Function& function = unit_.function(index);
  function.name = function.linkage_name = name;
  function.linkage = Linkage::external;
  function.attributes.add(Attribute::system);
  return index;
}

}  // namespace limn::summary::clang_plugin
